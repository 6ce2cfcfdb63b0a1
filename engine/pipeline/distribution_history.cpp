#include "distribution_history.h"

#include <array>
#include <cmath>

namespace tidemark {

void DistributionHistory::look(SortedIndex& index, std::optional<Time> clock, bool idle)
{
    if (!m_outdated || !clock) {
        return;
    }
    if (idle) {
        take(index, *clock);
    } else {
        m_looking.tryTo([&] { take(index, *clock); });
    }
}

void DistributionHistory::take(SortedIndex& index, Time clock)
{
    m_latest = std::make_shared<Distribution>(distributionOf(index));
    const std::vector<float>& sorted = m_latest->sorted;
    std::array<Timeline::Sample, ranks> column;
    for (std::size_t i = 0; i < ranks; ++i) {
        const float value = sorted.empty() ? NAN : sorted[std::min(i * sorted.size() / (ranks - 1), sorted.size() - 1)];
        column[i] = {value, value, value};
    }
    m_timeline.add(clock, column, WallClock::now());
    m_outdated = false;
    m_unsent = true;
}

void DistributionHistory::describe(Snapshot& snapshot)
{
    if (m_unsent && m_sending.tryTo([this] { m_sent = std::make_shared<Timeline>(m_timeline); })) {
        m_unsent = false;
    }
    snapshot.distribution = m_latest;
    snapshot.distributions = m_sent;
}

} // namespace tidemark
