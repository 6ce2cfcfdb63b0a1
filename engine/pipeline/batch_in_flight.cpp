#include "engine/pipeline/batch_in_flight.h"

#include <algorithm>

namespace tidemark {
namespace {

constexpr std::chrono::milliseconds longestQuickPassage{16};
constexpr std::size_t stepsOfASmallBatch = 256;

} // namespace

bool BatchesInFlight::isFull() const
{
    const std::size_t count = m_added - m_removed;
    return count >= m_mostSmallBatches || (count >= mostLargeBatches && m_steps > count * stepsOfASmallBatch);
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

void BatchesInFlight::countNewest()
{
    const BatchInFlight& batch = (*this)[m_added - 1];
    m_steps += batch.arrived.size();
    m_recordedBytes += batch.recordedBytes;
}

void BatchesInFlight::removeOldest(Instant now)
{
    std::unique_ptr<BatchInFlight> batch = std::move(m_ring[m_removed++ % m_ring.size()]);
    m_steps -= batch->arrived.size();
    m_recordedBytes -= batch->recordedBytes;
    const bool wasQuick = now - batch->firstPart().answer.answered <= longestQuickPassage;
    m_mostSmallBatches =
        std::clamp(wasQuick ? m_mostSmallBatches + 1 : m_mostSmallBatches / 2, mostLargeBatches, m_ring.size());
    // When most of a large fleet expires at once, a batch grows far beyond its usual size.
    const std::size_t roomWorthKeeping = m_spare.size() < mostLargeBatches ? Feed::updateCapacity : stepsOfASmallBatch;
    constexpr std::size_t slackOfParts = 8;
    if (batch->routed.capacity() <= roomWorthKeeping * (batch->routed.isPlain ? 1 : slackOfParts)) {
        m_spare.push_back(std::move(batch));
    }
}

} // namespace tidemark
