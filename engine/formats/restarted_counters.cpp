#include "engine/formats/restarted_counters.h"

#include "engine/core/input_error.h"
#include "engine/formats/name_check.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

/// Later times are those of a calendar. A counter without a unit is read as seconds, so it may seem to run for years.
constexpr std::chrono::seconds longestCount(1'000'000'000);
constexpr std::chrono::days latestStart(180);
constexpr std::size_t mostCounters = 10'000;
constexpr std::size_t mostBytesAhead = std::size_t{1} << 20;

constexpr std::size_t rowsCompared = 32;

bool mayBeCounted(const Row& row)
{
    return row.time && *row.time < Time(longestCount) && *row.time >= Time();
}

std::size_t hashOfReport(const Row& row)
{
    return std::hash<std::string_view>()({row.readings.bytes().data(), row.readings.bytes().size()}) ^
           static_cast<std::size_t>(row.time.value_or(Time()).time_since_epoch().count());
}

} // namespace

RestartedCounters::RestartedCounters(RowSink& sink, std::function<std::size_t()> line)
    : m_sink(sink), m_line(std::move(line))
{
}

RestartedCounters::Counter* RestartedCounters::counterOf(const Row& row)
{
    if (!mayBeCounted(row)) {
        return nullptr;
    }
    // Stations mostly take turns, or have their rows together.
    for (const StationId guess : {m_lastStation + 1, m_lastStation}) {
        if (guess < m_names.size() && m_names[guess] == row.station) {
            return &m_counters[m_lastStation = guess];
        }
    }
    if (const std::optional<StationId> known = m_names.find(row.station)) {
        return &m_counters[m_lastStation = *known];
    }
    if (m_names.size() == mostCounters || row.station.size() > maxNameBytes) {
        return nullptr;
    }
    m_lastStation = m_names.admit(row.station);
    const Duration time = row.time->time_since_epoch();
    return &m_counters.emplace_back(Counter{.first = time, .last = time, .restartsSeen = m_restarts});
}

bool RestartedCounters::fallsToStart(const Counter& counter, Duration time) const
{
    if (time >= counter.last || time >= latestStart || 8 * m_falls > m_rises) {
        return false;
    }
    const auto isMidnight = [](Duration since) { return since % std::chrono::days(1) == Duration(); };
    const bool dates = isMidnight(time) && isMidnight(counter.last);
    const bool hasRun = counter.rises > 0 || counter.offset > Duration();
    // The time that a logger takes to start varies.
    return hasRun && !dates && time < counter.first + std::max(counter.step, (counter.last - counter.first) / 10);
}

/// Whether the counter's held rows start like its present run, as when a logger sends its backlog again.
bool RestartedCounters::repeatsStart(const Counter& counter) const
{
    std::size_t same = 0;
    for (auto held = m_held.begin(); held != m_held.end() && same < counter.firstRows.size(); ++held) {
        if (held->counter == &counter && hashOfReport(held->row()) != counter.firstRows[same++]) {
            return same > 1 && held->count() > counter.last;
        }
    }
    return true;
}

/// Any unsorted file may rise once and fall. So the held rows must keep that one step, or else start where the first
/// row did and rise for long.
bool RestartedCounters::restartsAfterTwoTimes(const Counter& counter) const
{
    constexpr std::int64_t longRise = 6;
    const Duration start = m_held.front().count();
    const auto startsAlike = [&](Duration time, Duration step) {
        return std::chrono::abs(time - counter.first) < std::min(step, counter.step) / 2;
    };
    Duration reached = start;
    std::int64_t rises = 0;
    bool keepsStep = true;
    for (const Held& held : m_held) {
        if (held.counter != &counter || held.count() == reached) {
            continue;
        }
        if (held.count() < reached) {
            keepsStep = keepsStep && startsAlike(held.count(), counter.step);
            break;
        }
        keepsStep = keepsStep && std::chrono::abs(held.count() - reached - counter.step) <= counter.step / 5;
        reached = held.count();
        if (++rises >= 3 && keepsStep) {
            return true;
        }
        if (rises == longRise) {
            return startsAlike(start, (reached - start) / rises);
        }
    }
    return rises > 0 && keepsStep && startsAlike(start, counter.step);
}

bool RestartedCounters::firstHeldRestarts() const
{
    const Counter& counter = *m_held.front().counter;
    const Duration start = m_held.front().count();
    if (repeatsStart(counter) ||
        (counter.rises == 1 && counter.offset == Duration() && !restartsAfterTwoTimes(counter))) {
        return false;
    }
    const Duration longestStep = std::max((counter.last - start) * 3 / 4, counter.step * 3 / 2);
    Duration reached = start;
    std::int64_t rises = 0;
    bool goesOnAsBefore = false;
    for (const Held& held : m_held) {
        if (held.counter != &counter || held.count() == reached) {
            continue;
        }
        const Duration time = held.count();
        goesOnAsBefore = time > counter.last && time - reached > longestStep;
        if (goesOnAsBefore || time < reached) {
            break;
        }
        reached = time;
        if (++rises >= 3 && reached > counter.first) {
            return true;
        }
    }
    const bool joinsUp = reached < counter.first && counter.first - reached <= counter.step * 3 / 2;
    const bool likeTheFirst = std::chrono::abs(start - counter.first) < counter.step / 2;
    return !goesOnAsBefore && (counter.offset > Duration() || likeTheFirst || (rises > 0 && !joinsUp));
}

void RestartedCounters::restart(Counter& counter, Duration time)
{
    const Duration end = counter.offset + counter.last;
    // The sensors of one logger start again together, and must stay in step.
    if (counter.restartsSeen == m_restarts || m_lastOffset + time <= end) {
        m_lastOffset = end + (time == Duration() ? std::max(counter.step, Duration(1)) : Duration());
        if (++m_restarts == 1) {
            m_sink.note(fmt::format("the time starts again at line {}, as a counter does at a reset; the times after "
                                    "each reset are counted on from the last before it",
                                    m_held.front().line()));
        }
    }
    if (m_lastOffset > 4 * longestCount) {
        throw InputError("its time starts again so often that the runs add up to over 126 years; give the time's unit "
                         "with --time-unit");
    }
    counter = {time, time, {}, 0, counter.step, m_lastOffset, m_restarts};
}

void RestartedCounters::pass(const Row& row, Counter* counter)
{
    if (counter == nullptr || !row.time) {
        m_sink.row(row);
        return;
    }
    if (const Duration time = row.time->time_since_epoch(); time > counter->last) {
        counter->last = time;
        counter->step = (time - counter->first) / ++counter->rises;
        ++m_rises;
    } else if (time < counter->last) {
        ++m_falls;
    }
    if (counter->firstRows.size() < rowsCompared) {
        counter->firstRows.push_back(hashOfReport(row));
    }
    counter->restartsSeen = m_restarts;
    Row moved = row;
    moved.time = *row.time + counter->offset;
    m_sink.row(moved);
}

void RestartedCounters::row(const Row& row)
{
    if (m_held.empty() && !mayBeCounted(row)) {
        m_sink.row(row);
    } else {
        follow(row);
    }
}

/// It is kept out of row(), through which every row of a text file passes.
[[gnu::noinline]] void RestartedCounters::follow(const Row& row)
{
    Counter* const counter = counterOf(row);
    if (m_held.empty() && (counter == nullptr || !row.time || !fallsToStart(*counter, row.time->time_since_epoch()))) {
        pass(row, counter);
        return;
    }
    checkStationName(row.station); // The reader may have its own way to deal with this bad row.
    m_held.push_back({HeldRow(row, m_line()), counter});
    m_heldBytes += m_held.back().bytes();
    while (m_heldBytes > mostBytesAhead) {
        release();
    }
}

void RestartedCounters::finish()
{
    while (!m_held.empty()) {
        release();
    }
}

/// Judges the fall that the held rows start with, and passes on all rows up to the next one.
void RestartedCounters::release()
{
    if (firstHeldRestarts()) {
        restart(*m_held.front().counter, m_held.front().count());
    }
    const auto falls = [this](const Held& held) {
        return held.counter != nullptr && fallsToStart(*held.counter, held.count());
    };
    do {
        try {
            pass(m_held.front().row(), m_held.front().counter);
        } catch (const BadRow& bad) {
            m_sink.badRow(m_held.front().line(), bad.what());
        }
        m_heldBytes -= m_held.front().bytes();
        m_held.pop_front();
    } while (!m_held.empty() && !falls(m_held.front()));
}

} // namespace tidemark
