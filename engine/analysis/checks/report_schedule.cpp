#include "engine/analysis/checks/report_schedule.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

namespace tidemark {
namespace {

constexpr float periodsInAGap = 1.5F;
/// This many intervals in a row that are alike set a new period.
constexpr std::uint32_t intervalsToChangePeriod = 6;

/// Intervals above 0, shortest first. There is at least one.
using SortedIntervals = std::span<const float>;

bool areAlike(float interval, float other)
{
    return std::abs(interval - other) < 0.1F * other;
}

float intervalAt(SortedIntervals intervals, std::size_t percent)
{
    return intervals[(intervals.size() - 1) * percent / 100];
}

SortedIntervals intervalsUpTo(SortedIntervals intervals, float longest)
{
    std::uint32_t count = 0;
    for (const float one : intervals) {
        count += one <= longest ? 1 : 0;
    }
    return intervals.first(count);
}

/// For a few numbers that are not negative. It has no branches to mispredict, and the compiler vectorises it.
template <std::size_t size>
std::array<float, size> sortedByCounting(const std::array<float, size>& numbers)
{
    std::array<std::uint32_t, size> below = {};
    for (const float other : numbers) {
        for (std::size_t i = 0; i < size; ++i) {
            below[i] += other < numbers[i] ? 1 : 0;
        }
    }
    std::array<float, size> sorted = {};
    for (std::size_t i = 0; i < size; ++i) {
        sorted[below[i]] = numbers[i];
    }
    // Equal numbers have all gone to the first of their places.
    std::inclusive_scan(sorted.begin(), sorted.end(), sorted.begin(), [](float a, float b) { return std::max(a, b); });
    return sorted;
}

float meanInterval(SortedIntervals intervals)
{
    return static_cast<float>(std::accumulate(intervals.begin(), intervals.end(), 0.0) /
                              static_cast<double>(intervals.size()));
}

/// Finds a period despite jitter and missing reports. Those only make intervals longer, so the shortest intervals are
/// the ones of one period. There must be many of them, and few halfway to two periods. `all` counts intervals of 0 too.
std::optional<float> periodOfTheShortest(SortedIntervals intervals, std::size_t all)
{
    constexpr float widestJitter = 1.8F;
    const SortedIntervals usable = intervals.subspan(intervals.size() / 12);
    const SortedIntervals onTime = intervalsUpTo(usable, widestJitter * usable.front());
    const float period = meanInterval(onTime);
    const std::size_t halfway =
        intervalsUpTo(usable, 1.65F * period).size() - intervalsUpTo(usable, 1.35F * period).size();
    const bool oftenAtOnce = all - intervals.size() > std::max<std::size_t>(1, all / 10);
    const bool found = 5 * onTime.size() >= 2 * usable.size() && halfway <= (all + 12) / 16 && !oftenAtOnce;
    return found ? std::optional(period) : std::nullopt;
}

/// Finds a period despite extra reports between those that are due: two in three intervals are alike.
std::optional<float> periodOfTheMost(SortedIntervals intervals, std::size_t all)
{
    const float median = intervalAt(intervals, 50);
    const auto alike = std::ranges::count_if(intervals, [median](float one) { return areAlike(one, median); });
    return 3 * static_cast<std::size_t>(alike) >= 2 * all ? std::optional(median) : std::nullopt;
}

/// Whether the shortest interval is a period, even though most reports are missing: it is not rare, and all others are
/// whole multiples of it. Up to a minute, that may be only the resolution of the times.
bool areOnAGrid(SortedIntervals intervals, std::size_t all)
{
    const float shortest = intervals.front();
    return shortest > 60 && 5 * intervalsUpTo(intervals, shortest).size() >= all &&
           std::ranges::all_of(intervals, [shortest](float one) { return std::fmod(one, shortest) == 0; });
}

std::optional<float> periodOf(SortedIntervals intervals, std::size_t all)
{
    if (areOnAGrid(intervals, all)) {
        return intervals.front();
    }
    std::optional<float> period = periodOfTheShortest(intervals, all);
    if (!period) {
        period = periodOfTheMost(intervals, all);
    }
    // Where long pauses are common, the reports come in bursts.
    const bool inBursts = period && all >= 8 && intervalAt(intervals, 85) > 5.5F * *period;
    return inBursts ? std::nullopt : period;
}

/// The further the long intervals are above the median, the further above them others come by chance.
float longestByChance(SortedIntervals intervals)
{
    const float longOne = intervalAt(intervals, 90);
    return longOne * std::clamp(longOne / intervalAt(intervals, 50), 3.0F, 100.0F);
}

/// If the intervals, which are in the order of time, run in a cycle, returns the longest that is no gap, or else 0.
///
/// Reports that are missed at random make short cycles by chance. So a cycle must last long to be believed, but once
/// its intervals are no longer than `believed`, it may be broken by a gap.
float longestInACycle(std::span<const float> intervals, float believed)
{
    constexpr std::size_t longestCycle = 10;
    const std::size_t toBelieve = std::clamp<std::size_t>(intervals.size(), 16, 24);
    float longest = 0;
    for (std::size_t cycle = 2; cycle <= longestCycle; ++cycle) {
        std::size_t length = cycle;
        for (std::size_t i = cycle; i < intervals.size(); ++i) {
            length = areAlike(intervals[i], intervals[i - cycle]) ? length + 1 : cycle;
            if (length < std::max<std::size_t>(12, 2 * cycle)) {
                continue;
            }
            const auto [low, high] = std::ranges::minmax(intervals.subspan(i + 1 - cycle, cycle));
            if (high <= believed || length >= std::max(toBelieve, 3 * cycle)) {
                longest = std::max(longest, high + low / 2);
            }
        }
    }
    return longest;
}

} // namespace

ReportSchedule ReportSchedule::withPeriod(double seconds)
{
    ReportSchedule schedule;
    if (seconds > 0 && seconds < toSeconds(Duration::max() / 2)) {
        const auto period = std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
        schedule.add(period);
        schedule.add(period);
    }
    return schedule;
}

void ReportSchedule::add(Duration interval)
{
    if (interval < Duration::zero()) {
        return;
    }
    const auto seconds = static_cast<float>(toSeconds(interval));
    m_alike = areAlike(seconds, m_previous) ? m_alike + 1 : 1;
    m_previous = seconds;
    m_intervals[m_count++ % intervalsKept] = seconds;
    if (m_alike == intervalsToChangePeriod && (m_longest < 1.1F * seconds || m_longest >= 2 * seconds)) {
        m_intervals.fill(seconds);
        m_count = intervalsToChangePeriod;
    }
    // An estimate needs a sort, so it is made less often once it rests on many intervals.
    if (m_count >= 2 && (m_count < 12 || m_count % 16 == 0 || (m_count < intervalsKept && m_count % 4 == 0))) {
        estimate();
    }
}

[[gnu::noinline]] void ReportSchedule::estimate()
{
    const std::span all = std::span(m_intervals).first(std::min<std::uint64_t>(m_count, intervalsKept));
    // A station that keeps exact time needs no search for its period.
    if (m_previous > 0 && m_intervals.front() == m_previous &&
        std::equal(m_intervals.begin() + 1, m_intervals.end(), m_intervals.begin())) {
        m_usual = m_previous;
        m_longest = periodsInAGap * m_previous;
        return;
    }
    std::array<float, intervalsKept> buffer = {};
    std::ranges::transform(all, buffer.begin(), [](float one) { return one > 0 ? one : 0; });
    buffer = sortedByCounting(buffer);
    const SortedIntervals intervals = std::span(buffer).subspan(intervalsUpTo(buffer, 0).size());
    if (intervals.size() < 2) {
        return;
    }
    const std::optional<float> period = periodOf(intervals, all.size());
    const float believed = std::exchange(m_longest, period ? periodsInAGap * *period : longestByChance(intervals));
    m_usual = period ? *period : meanInterval(intervalsUpTo(intervals, m_longest));
    if (intervals.back() > m_longest) {
        std::ranges::rotate_copy(all, all.begin() + static_cast<std::ptrdiff_t>(m_count % all.size()), buffer.begin());
        m_longest = std::max(m_longest, longestInACycle(std::span(buffer).first(all.size()), believed));
    }
}

} // namespace tidemark
