#include "engine/formats/stray_rows.h"

#include "engine/core/input_error.h"
#include "engine/formats/name_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <utility>

namespace tidemark {
namespace {

constexpr double secondsInAYear = 365 * 86'400;
/// "A few" reports.
constexpr std::size_t mostStrays = 20;
/// Enough reports to hold a run of strays and show what follows it, unless they take too much memory first.
constexpr std::size_t mostHeldReports = 4 * mostStrays;
constexpr std::size_t mostHeldRowBytes = std::size_t{16} << 20;

/// Unsigned, since the difference may not fit a Duration.
std::uint64_t nanosecondsApart(Time a, Time b)
{
    const auto count = [](Time time) { return static_cast<std::uint64_t>(time.time_since_epoch().count()); };
    return a < b ? count(b) - count(a) : count(a) - count(b);
}

double secondsApart(Time a, Time b)
{
    return static_cast<double>(nanosecondsApart(a, b)) * 1e-9;
}

/// Many devices start their clocks at a round date near the time when they were made. This is the first day of any
/// year, in any zone, or the first hour of any month.
bool isSoonAfterARoundDate(Time time)
{
    using namespace std::chrono;
    constexpr hours widestZone(14);
    const auto hour = floor<hours>(time);
    const year_month_day furthestEast(floor<days>(hour + widestZone));
    const sys_days month = furthestEast.year() / furthestEast.month() / 1;
    return furthestEast.month() == January ? hour < month + days(1) + widestZone : hour == month;
}

bool isOnAQuarterHour(Time time)
{
    return time.time_since_epoch() % std::chrono::minutes(15) == Duration();
}

/// Whether two times differ only in their year, as those of a yearly table do.
bool areAnniversaries(Time a, Time b)
{
    const auto inYear = [](Time time) {
        const auto day = std::chrono::floor<std::chrono::days>(time);
        const std::chrono::year_month_day date(day);
        return std::pair(date.month() / date.day(), time - day);
    };
    return inYear(a) == inYear(b);
}

bool hasTimeAndReading(const Row& row)
{
    return row.time && (row.readings.empty() || row.readings.anyFinite());
}

} // namespace

bool areYearsApart(Time a, Time b)
{
    return nanosecondsApart(a, b) >= static_cast<std::uint64_t>(2e9 * secondsInAYear);
}

/// An unset clock counts from its epoch: that of spreadsheets and NTP, the least 32-bit time, that of old Macs, of
/// Unix, of GPS and DOS, the date 00-00-00, or that of real-time clock chips and Apple's systems. The margins allow for
/// a time zone, and for the time since it started.
bool isNearAnEpoch(Time time)
{
    using namespace std::chrono;
    struct Epoch {
        sys_days start;
        days longestRun;
    };
    static constexpr std::array<Epoch, 8> epochs = {{{1900y / 1 / 1, days(365)},
                                                     {1901y / 12 / 13, days(2)},
                                                     {1904y / 1 / 1, days(31)},
                                                     {1970y / 1 / 1, days(365)},
                                                     {1980y / 1 / 1, days(92)},
                                                     {1999y / 11 / 30, days(2)},
                                                     {2000y / 1 / 1, days(92)},
                                                     {2001y / 1 / 1, days(7)}}};
    return std::ranges::any_of(epochs, [time](const Epoch& epoch) {
        return time >= epoch.start - days(3) && time < epoch.start + epoch.longestRun;
    });
}

void StrayRows::Stretch::add(Time time)
{
    if (rows == 0 || areYearsApart(last, time)) {
        *this = {0, time, {time, time}};
    } else if (time != last) {
        ++steps;
        stepSeconds += secondsApart(last, time);
        span = {std::min(span.first, time), std::max(span.last, time)};
        last = time;
    }
    ++rows;
}

StrayRows::StrayRows(RowSink& sink, std::function<std::size_t()> line, Time now)
    : m_sink(sink), m_line(std::move(line)), m_now(now)
{
}

bool StrayRows::isDoubtful(Time time) const
{
    return time > m_now || isNearAnEpoch(time);
}

/// A round date is in doubt only before the other rows, since a device is made before it is used.
bool StrayRows::isDoubtfulAfter(const Stretch& stretch, Time time) const
{
    return isDoubtful(time) || ((stretch.rows == 0 || time < stretch.span.first) && isSoonAfterARoundDate(time));
}

bool StrayRows::startsDoubtfulRun(Time time) const
{
    return (m_before.rows == 0 || areYearsApart(m_before.last, time)) && isDoubtfulAfter(m_before, time);
}

bool StrayRows::continuesReport(const Row& row) const
{
    const auto last = std::ranges::find_if(m_held | std::views::reverse, &Held::counts);
    return last != m_held.rend() && last->time() == row.time;
}

void StrayRows::countPassed(Time time)
{
    m_before.add(time);
    ++m_passedRows;
    m_stretches += m_before.rows == 1 ? 1 : 0;
}

void StrayRows::row(const Row& row)
{
    const bool counts = hasTimeAndReading(row);
    if (m_held.empty() && !(counts && startsDoubtfulRun(*row.time))) {
        m_sink.row(row);
        if (counts) {
            countPassed(*row.time);
        }
    } else {
        hold(row, counts);
    }
}

/// It is kept out of row(), through which every row of a text file passes.
[[gnu::noinline]] void StrayRows::hold(const Row& row, bool counts)
{
    checkStationName(row.station); // The reader may have its own way to deal with this bad row.
    hold({HeldRow(row, m_line()), std::nullopt, counts, counts && !continuesReport(row)});
}

void StrayRows::badRow(std::size_t line, std::string_view cause)
{
    if (m_held.empty()) {
        m_sink.badRow(line, cause);
    } else {
        hold({HeldRow(Row{}, line), std::string(cause)});
    }
}

void StrayRows::hold(Held held)
{
    m_heldReports += held.startsReport ? 1 : 0;
    m_heldBytes += held.bytesWithCause();
    m_held.push_back(std::move(held));
    while (m_heldReports > mostHeldReports || m_heldBytes > mostHeldRowBytes || goesOnFromARoundDate()) {
        releaseFirst();
    }
}

/// Many sound files start on a round date. Holding rows costs time, so these are let go after a few lines.
bool StrayRows::goesOnFromARoundDate() const
{
    if (m_before.rows > 0 || m_held.empty()) {
        return false;
    }
    const Held& first = m_held.front();
    const Held& last = m_held.back();
    return last.counts && last.line() > first.line() + 2 * mostStrays && !areYearsApart(first.time(), last.time()) &&
           !isDoubtful(first.time());
}

void StrayRows::finish()
{
    while (!m_held.empty()) {
        releaseFirst();
    }
}

/// Judges the doubtful run that the held rows start with, and releases all rows up to the next such run.
void StrayRows::releaseFirst()
{
    const Time first = m_held.front().time();
    const auto rowsBefore = [this](const auto& ends) {
        const auto end =
            std::ranges::find_if(m_held, [&](const Held& held) { return held.counts && ends(held.time()); });
        return static_cast<std::size_t>(end - m_held.begin());
    };
    std::size_t length = rowsBefore([&](Time time) {
        return !startsDoubtfulRun(time) || (m_before.rows == 0 && !isDoubtful(time) && areYearsApart(first, time));
    });
    bool strays = areStrays(length);
    if (!strays && m_before.rows == 0) { // The file's own times may be doubtful, with strays before or among them.
        length = std::min(length, rowsBefore([first](Time time) { return areYearsApart(first, time); }));
        strays = areStrays(length);
    }
    for (std::size_t i = 0; i < length; ++i) {
        release(strays);
    }
    while (!m_held.empty() && !(m_held.front().counts && startsDoubtfulRun(m_held.front().time()))) {
        release(false);
    }
}

/// Adds the held rows from this one on, as far as they continue the stretch. Returns the number of doubtful rows that
/// it passed over on the way.
std::size_t StrayRows::extend(Stretch& stretch, std::size_t from) const
{
    std::size_t passedOver = 0;
    for (const Held& held : m_held | std::views::drop(from) | std::views::filter(&Held::counts)) {
        if (stretch.rows == 0 || !areYearsApart(stretch.last, held.time())) {
            stretch.add(held.time());
        } else if (isDoubtfulAfter(stretch, held.time())) {
            ++passedOver;
        } else {
            break;
        }
    }
    return passedOver;
}

/// Whether a doubtful time is too likely a true one, although it lies years from the rows around it.
bool StrayRows::mayBeReal(Time time, const Stretch& around, bool between) const
{
    using namespace std::chrono;
    if (!isDoubtful(time)) { // Tables of days, months or years have round dates by nature.
        const bool ofDates = around.steps == 0 || duration<double>(around.meanStepSeconds()) > hours(12);
        return time > around.span.first || (ofDates && isOnAQuarterHour(time));
    }
    // Real data are common in 1980 and 2000, so there the clock must also have only just started.
    return !between && time > Time(years(2)) && time <= m_now && isNearAnEpoch(time - days(14));
}

/// Whether this many of the first held rows are strays.
bool StrayRows::areStrays(std::size_t held) const
{
    const auto runEnd = m_held.begin() + static_cast<std::ptrdiff_t>(held);
    const auto reports =
        static_cast<std::size_t>(std::count_if(m_held.begin(), runEnd, std::mem_fn(&Held::startsReport)));
    const auto rows = static_cast<std::size_t>(std::count_if(m_held.begin(), runEnd, std::mem_fn(&Held::counts)));
    const auto next = std::find_if(runEnd, m_held.end(), std::mem_fn(&Held::counts));
    const bool anyAfter = next != m_held.end();
    // Where rows are often years apart, two that agree do so by chance.
    const bool scattered = m_stretches > 3 && m_passedRows < 4 * m_stretches;
    if (scattered || reports > mostStrays || (!anyAfter && m_heldBytes > mostHeldRowBytes)) {
        return false;
    }
    // The rows around the run are taken as one stretch. Where each station has its rows together, the rows after the
    // run start again within the span of those before.
    Stretch around = m_before;
    const bool between = anyAfter && around.rows > 0;
    if (between) {
        const Time after = next->time();
        if (secondsApart(after, std::clamp(after, around.span.first, around.span.last)) > 1.5 * secondsInAYear) {
            return false;
        }
        around.last = areYearsApart(around.last, after) ? after : around.last;
    }
    const std::size_t allApart = rows + extend(around, held);
    // Where the rows around have only one time, or a doubtful one themselves, only their number speaks for them. Each
    // station may simply have a row at both times.
    if ((around.steps == 0 || isDoubtful(around.last)) && around.rows < 3 * allApart) {
        return false;
    }
    // A sparse series has gaps of years by nature. With rows on one side only, the evidence must be stronger.
    const Time time = m_held.front().time();
    if (around.steps == 0 && areAnniversaries(time, around.last)) {
        return false;
    }
    // A true series starts on a round date too. It keeps to the quarter hours, where a clock that has just started
    // counts from some odd second.
    const auto isOnSchedule = [this](const Held& each) {
        return !each.counts || (!isDoubtful(each.time()) && isOnAQuarterHour(each.time()));
    };
    if (reports > 3 && std::all_of(m_held.begin(), runEnd, isOnSchedule)) {
        return false;
    }
    const double leastGap = std::max(2 * secondsInAYear, (between ? 100 : 300) * around.meanStepSeconds());
    bool spansYears = false;
    bool allInFuture = true;
    for (const Held& each : m_held | std::views::take(held) | std::views::filter(&Held::counts)) {
        const Time own = each.time();
        if (mayBeReal(own, around, between) ||
            secondsApart(own, std::clamp(own, around.span.first, around.span.last)) < leastGap) {
            return false;
        }
        spansYears = spansYears || areYearsApart(time, own);
        allInFuture = allInFuture && own > m_now;
    }
    const bool mayBeProjections = spansYears && allInFuture;
    return between ? around.rows >= rows : around.rows > 2 * rows && !mayBeProjections;
}

void StrayRows::release(bool stray)
{
    const Held held = std::move(m_held.front());
    m_held.pop_front();
    m_heldReports -= held.startsReport ? 1 : 0;
    m_heldBytes -= held.bytesWithCause();
    if (held.cause) {
        m_sink.badRow(held.line(), *held.cause);
        return;
    }
    if (stray && held.counts) {
        const Time time = held.time();
        if (std::exchange(m_lastStrayLine, held.line()) != held.line()) { // A wide table's line is one bad row.
            m_sink.badRow(held.line(),
                          fmt::format("the time {} is years from the rows around it, and {}", formatTime(time),
                                      time > m_now ? "in the future" : "one that an unset clock gives"));
        }
        return;
    }
    if (held.counts) {
        countPassed(held.time());
    }
    m_releasedLine = held.line();
    try {
        m_sink.row(held.row());
    } catch (const BadRow& bad) {
        m_sink.badRow(held.line(), bad.what());
    }
    m_releasedLine.reset();
}

} // namespace tidemark
