#include "cuda_lone_updates.h"

#include "backend.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <utility>

namespace tidemark {
namespace {

/// A pass costs about as much as this many launches while launching is what takes the time...
constexpr std::size_t mostLaunches = 8;
/// ...but each launch rewrites the whole index, so past this size two of them already cost a pass.
constexpr std::uint32_t largeIndex = 4'000'000;
/// Every block reads all of the station's old readings.
constexpr std::uint32_t mostReplaced = 4 * maxLoneReadings;

} // namespace

CudaLoneUpdates::CudaLoneUpdates(DeviceState& state, const Quantiles& quantiles)
    : m_state(state), m_quantiles(quantiles), m_answers(allocatePinned<Answer>(mostLaunches * maxQuantiles))
{
}

bool CudaLoneUpdates::suits(const IndexWork& work)
{
    return work.size() <= (work.heldBefore < largeIndex ? mostLaunches : 2) &&
           std::ranges::all_of(work.batch.updates,
                               [](const UpdateHeader& update) { return update.count <= maxLoneReadings; }) &&
           std::ranges::max(work.replaced) <= mostReplaced;
}

TransferShares CudaLoneUpdates::run(const IndexWork& work)
{
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    for (std::size_t i = 0; i < work.size(); ++i) {
        launch(work, i);
    }
    const std::chrono::duration<double> launching = Clock::now() - start;
    for (std::size_t i = 0; i < work.size(); ++i) {
        for (std::size_t q = 0; work.heldAfter[i] > 0 && q < m_quantiles.size(); ++q) {
            work.values[i * m_quantiles.size() + q] = await(m_answers[i * maxQuantiles + q]);
        }
    }
    // The launch is the upload. The kernel stores its answers on the host, so there is no download to tell apart.
    return {launching / std::max(Clock::now() - start, Clock::duration(1)), 0};
}

void CudaLoneUpdates::launch(const IndexWork& work, std::size_t which)
{
    const UpdateHeader& header = work.batch.updates[which];
    const std::uint32_t heldAfter = work.heldAfter[which];
    const std::uint32_t newSlot = m_state.arena.take(header.count);
    const std::uint32_t oldSlot = std::exchange(m_state.slotOfStation[header.station], newSlot);
    m_state.arena.release(oldSlot, work.replaced[which]);
    float* const slots = m_state.slots.extend(m_state.arena.extent(), m_state.footprint);

    LoneUpdate update;
    update.keysIn = m_state.keys.data();
    update.keysOut = m_state.spare.prepare(heldAfter, m_state.footprint);
    update.oldReadings = slots + oldSlot;
    update.newSlot = slots + newSlot;
    update.answers = &m_answers[which * maxQuantiles];
    update.station = header.station;
    update.held = which == 0 ? work.heldBefore : work.heldAfter[which - 1];
    update.oldCount = work.replaced[which];
    update.rankCount = heldAfter == 0 ? 0 : m_quantiles.size();
    for (std::uint32_t q = 0; q < update.rankCount; ++q) {
        update.ranks[q] = m_quantiles.rank(q, heldAfter);
        std::atomic_ref(update.answers[q]).store(noAnswer, std::memory_order_release);
    }
    launchLoneUpdate(update, work.batch.readingsOf(header), m_state.stream.get());
    std::swap(m_state.keys, m_state.spare);
}

/// Spins on the answer. Now and then it asks the stream, which makes sure the kernel starts and tells if it died.
float CudaLoneUpdates::await(Answer& answer) const
{
    constexpr std::uint32_t spinsPerQuery = 1U << 16;
    bool streamDone = false;
    for (std::uint32_t spins = 1;; ++spins) {
        const Answer seen = std::atomic_ref(answer).load(std::memory_order_acquire);
        if (seen != noAnswer) {
            return valueOf(seen);
        }
        if (streamDone) {
            throw GpuError("CUDA: a kernel ended without its answer");
        }
        if (spins % spinsPerQuery == 0) {
            const cudaError_t status = cudaStreamQuery(m_state.stream.get());
            if (status != cudaErrorNotReady) {
                check(status);
                streamDone = true;
            }
        }
    }
}

} // namespace tidemark
