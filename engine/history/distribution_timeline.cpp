#include "engine/history/distribution_timeline.h"

namespace tidemark {

void DistributionTimeline::add(Time time, const Column& column, bool isProvisional, Instant now)
{
    const std::scoped_lock lock(m_mutex);
    if (isProvisional) {
        m_provisional.emplace(time, std::vector(column.begin(), column.end()));
    } else {
        m_provisional.reset();
        m_timeline.add(time, column, now);
    }
    m_copyIsOutdated = true;
}

std::shared_ptr<const Timeline> DistributionTimeline::copy(const Clock& clock)
{
    const std::scoped_lock lock(m_mutex);
    const auto makeCopy = [&] {
        auto timeline = std::make_shared<Timeline>(m_timeline);
        if (m_provisional) {
            timeline->add(m_provisional->first, m_provisional->second, clock.now());
        }
        m_copy = std::move(timeline);
    };
    m_copyIsOutdated = m_copyIsOutdated && !m_copyingBudget.runIfDue(clock, makeCopy);
    return m_copy;
}

void DistributionTimeline::setThinning(std::size_t thinning, Instant now)
{
    const std::scoped_lock lock(m_mutex);
    if (const std::size_t capacity = thinned(buckets, thinning); capacity != m_timeline.capacity()) {
        m_timeline.setCapacity(capacity, now);
        m_copy = nullptr;
        m_copyIsOutdated = true;
    }
}

std::size_t DistributionTimeline::bytes()
{
    const std::scoped_lock lock(m_mutex);
    return m_timeline.bytes() + (m_copy ? m_copy->bytes() : 0);
}

} // namespace tidemark
