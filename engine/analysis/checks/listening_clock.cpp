#include "engine/analysis/checks/listening_clock.h"

#include <algorithm>

namespace tidemark {
namespace {

constexpr std::chrono::milliseconds longestUsualPause{300};
/// A flood has a break in each batch. Those that begin within this time are kept as one.
constexpr std::chrono::milliseconds closestBreaks{100};
/// These reach back over three minutes of a flood.
constexpr std::size_t mostBreaksKept = 2048;

} // namespace

void ListeningClock::advance(Instant now, Duration deaf)
{
    const Instant before = m_now.value_or(now);
    const Duration passed = now - before;
    m_now = now;
    const Duration lost = std::min(passed, std::max(deaf, passed - longestUsualPause));
    if (lost <= Duration::zero()) {
        return;
    }
    if (before > m_latest.start + closestBreaks) {
        keepLatest();
        m_latest.start = before;
        m_latest.lostByStart = m_latest.lostByEnd;
    }
    m_latest.end = now;
    m_latest.lostByEnd += lost;
}

/// Copies of this clock are read on other threads, so the list that they share is replaced and never changed.
void ListeningClock::keepLatest()
{
    if (m_latest.lostByEnd == Duration::zero()) {
        return;
    }
    std::vector<Break> breaks = *m_earlier;
    if (breaks.size() == mostBreaksKept) {
        breaks[1].start = breaks[0].start;
        breaks[1].lostByStart = breaks[0].lostByStart;
        breaks.erase(breaks.begin());
    }
    breaks.push_back(m_latest);
    m_earlier = std::make_shared<const std::vector<Break>>(std::move(breaks));
}

Time ListeningClock::heardAtBeforeLatestEnd(Instant arrival) const
{
    const auto earlier = std::ranges::upper_bound(*m_earlier, arrival, {}, &Break::end);
    const Break& next = earlier == m_earlier->end() ? m_latest : *earlier;
    return arrival < next.start ? timeAt(arrival, next.lostByStart)
                                : std::max(timeAt(next.start, next.lostByStart), timeAt(arrival, next.lostByEnd));
}

} // namespace tidemark
