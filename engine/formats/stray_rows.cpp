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

double secondsApart(Time a, Time b)
{
    const auto count = [](Time time) { return static_cast<double>(time.time_since_epoch().count()); };
    return std::abs(count(a) - count(b)) * 1e-9;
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
    return secondsApart(a, b) >= 2 * secondsInAYear;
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

std::size_t StrayRows::Held::bytes() const
{
    return sizeof(Held) + station.size() + text.size() + readings.view().bytes().size() + (cause ? cause->size() : 0);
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

bool StrayRows::startsDoubtfulRun(Time time) const
{
    return (m_before.rows == 0 || areYearsApart(m_before.last, time)) && isDoubtful(time);
}

bool StrayRows::continuesReport(const Row& row) const
{
    const auto last = std::ranges::find_if(m_held | std::views::reverse, &Held::counts);
    return last != m_held.rend() && last->row.time == row.time;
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
        return;
    }
    checkStationName(row.station); // The reader may have its own way to deal with this bad row.
    hold({.row = {{}, row.time, {}, row.oneReading, row.named, false, {}, row.location, {}, row.raw},
          .line = m_line(),
          .station = std::string(row.station),
          .text = std::string(row.text),
          .readings = ReadingBuffer(row.readings),
          .units = {row.units.begin(), row.units.end()},
          .counts = counts,
          .startsReport = counts && !continuesReport(row)});
}

void StrayRows::badRow(std::size_t line, std::string_view cause)
{
    if (m_held.empty()) {
        m_sink.badRow(line, cause);
    } else {
        hold({.row = {}, .line = line, .cause = std::string(cause)});
    }
}

void StrayRows::hold(Held held)
{
    m_heldReports += held.startsReport ? 1 : 0;
    m_heldBytes += held.bytes();
    m_held.push_back(std::move(held));
    while (m_heldReports > mostHeldReports || m_heldBytes > mostHeldRowBytes) {
        releaseFirst();
    }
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
    const Time first = *m_held.front().row.time;
    const auto rowsBefore = [this](const auto& ends) {
        const auto end =
            std::ranges::find_if(m_held, [&](const Held& held) { return held.counts && ends(*held.row.time); });
        return static_cast<std::size_t>(end - m_held.begin());
    };
    std::size_t length = rowsBefore([this](Time time) { return !startsDoubtfulRun(time); });
    bool strays = areStrays(length);
    if (!strays && m_before.rows == 0) { // The file's own times may be doubtful, with strays before or among them.
        length = std::min(length, rowsBefore([first](Time time) { return areYearsApart(first, time); }));
        strays = areStrays(length);
    }
    for (std::size_t i = 0; i < length; ++i) {
        release(strays);
    }
    while (!m_held.empty() && !(m_held.front().counts && startsDoubtfulRun(*m_held.front().row.time))) {
        release(false);
    }
}

/// Adds the held rows from this one on, as far as they continue the stretch. Returns the number of doubtful rows that
/// it passed over on the way.
std::size_t StrayRows::extend(Stretch& stretch, std::size_t from) const
{
    std::size_t passedOver = 0;
    for (const Held& held : m_held | std::views::drop(from) | std::views::filter(&Held::counts)) {
        if (stretch.rows == 0 || !areYearsApart(stretch.last, *held.row.time)) {
            stretch.add(*held.row.time);
        } else if (isDoubtful(*held.row.time)) {
            ++passedOver;
        } else {
            break;
        }
    }
    return passedOver;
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
        const Time after = *next->row.time;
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
    const Time time = *m_held.front().row.time;
    if (around.steps == 0 && areAnniversaries(time, around.last)) {
        return false;
    }
    const double step = around.stepSeconds / static_cast<double>(std::max<std::size_t>(around.steps, 1));
    const double leastGap = std::max(2 * secondsInAYear, (between ? 100 : 300) * step);
    bool spansYears = false;
    bool allInFuture = true;
    for (const Held& each : m_held | std::views::take(held) | std::views::filter(&Held::counts)) {
        const Time own = *each.row.time;
        // Real data are common in 1980 and 2000, so there the clock must also have only just started.
        const bool mayBeReal =
            own > Time(std::chrono::years(2)) && own <= m_now && isNearAnEpoch(own - std::chrono::days(14));
        if ((mayBeReal && !between) ||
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
    Held held = std::move(m_held.front());
    m_held.pop_front();
    m_heldReports -= held.startsReport ? 1 : 0;
    m_heldBytes -= held.bytes();
    if (held.cause) {
        m_sink.badRow(held.line, *held.cause);
        return;
    }
    if (stray && held.counts) {
        const Time time = *held.row.time;
        if (std::exchange(m_lastStrayLine, held.line) != held.line) { // A wide table's line is one bad row.
            m_sink.badRow(held.line,
                          fmt::format("the time {} is years from the rows around it, and {}", formatTime(time),
                                      time > m_now ? "in the future" : "one that an unset clock gives"));
        }
        return;
    }
    held.row.station = held.station;
    held.row.text = held.text;
    held.row.readings = held.readings;
    held.row.units = held.units;
    if (held.counts) {
        countPassed(*held.row.time);
    }
    try {
        m_sink.row(held.row);
    } catch (const BadRow& bad) {
        m_sink.badRow(held.line, bad.what());
    }
}

} // namespace tidemark
