#include "engine/pipeline/batch_in_flight.h"

namespace tidemark {
namespace {

constexpr std::size_t mostLargeBatches = 8;
constexpr std::size_t stepsOfASmallBatch = 256;

} // namespace

bool BatchesInFlight::isFull() const
{
    const std::size_t count = m_added - m_removed;
    return count == m_ring.size() || (count >= mostLargeBatches && m_steps > count * stepsOfASmallBatch);
}

BatchInFlight& BatchesInFlight::add(std::span<const Step> arrived)
{
    if (m_spare.empty()) {
        m_spare.reserve(m_ring.size());
        m_spare.push_back(std::make_unique<BatchInFlight>());
    }
    BatchInFlight& batch = *(m_ring[m_added++ % m_ring.size()] = std::move(m_spare.back()));
    m_spare.pop_back();
    batch.arrived = arrived;
    m_steps += arrived.size();
    return batch;
}

void BatchesInFlight::removeOldest()
{
    std::unique_ptr<BatchInFlight> batch = std::move(m_ring[m_removed++ % m_ring.size()]);
    m_steps -= batch->arrived.size();
    batch->task = nullptr;
    // When most of a large fleet expires at once, a batch grows far beyond its usual size.
    const std::size_t roomWorthKeeping = m_spare.size() < mostLargeBatches ? Feed::updateCapacity : stepsOfASmallBatch;
    if (batch->admitted.steps.capacity() <= roomWorthKeeping) {
        m_spare.push_back(std::move(batch));
    }
}

} // namespace tidemark
