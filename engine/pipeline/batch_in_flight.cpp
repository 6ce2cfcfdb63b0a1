#include "engine/pipeline/batch_in_flight.h"

namespace tidemark {
namespace {

constexpr std::size_t mostLargeBatches = 8;
constexpr std::size_t stepsOfASmallBatch = 256;

} // namespace

bool BatchesInFlight::isFull() const
{
    const std::size_t count = m_added - m_removed;
    std::size_t steps = 0;
    for (std::uint64_t number = m_removed; number < m_added; ++number) {
        steps += m_ring[number % m_ring.size()]->arrived.size();
    }
    return count == m_ring.size() || (count >= mostLargeBatches && steps > count * stepsOfASmallBatch);
}

std::uint64_t BatchesInFlight::recordedBytes() const
{
    std::uint64_t bytes = 0;
    for (std::uint64_t number = m_removed; number < m_added; ++number) {
        bytes += m_ring[number % m_ring.size()]->recordedBytes;
    }
    return bytes;
}

BatchInFlight& BatchesInFlight::add()
{
    if (m_spare.empty()) {
        m_spare.reserve(m_ring.size());
        m_spare.push_back(std::make_unique<BatchInFlight>());
    }
    BatchInFlight& batch = *(m_ring[m_added++ % m_ring.size()] = std::move(m_spare.back()));
    m_spare.pop_back();
    return batch;
}

void BatchesInFlight::removeOldest()
{
    std::unique_ptr<BatchInFlight> batch = std::move(m_ring[m_removed++ % m_ring.size()]);
    batch->arrived = {};
    batch->recordedBytes = 0;
    batch->task = nullptr;
    // When most of a large fleet expires at once, a batch grows far beyond its usual size.
    const std::size_t roomWorthKeeping = m_spare.size() < mostLargeBatches ? Feed::updateCapacity : stepsOfASmallBatch;
    if (batch->admitted.steps.capacity() <= roomWorthKeeping) {
        m_spare.push_back(std::move(batch));
    }
}

} // namespace tidemark
