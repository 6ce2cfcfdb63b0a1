#pragma once

#include "batch_kernels.h"
#include "device_state.h"
#include "pass_limits.h"
#include "pass_plan.h"
#include "sort_merge.h"

#include <array>
#include <chrono>

namespace tidemark {

/// Cuts a batch into passes and keeps several in flight: while one computes, the next is planned and uploaded.
class CudaBatchPass {
public:
    CudaBatchPass(DeviceState& state, const Quantiles& quantiles);

    TransferShares run(const IndexWork& work);

private:
    /// What one pass in flight has to itself.
    struct Stage {
        Pinned<PassUpdate> planned = allocatePinned<PassUpdate>(maxPassUpdates);
        Pinned<float> answers = allocatePinned<float>(std::size_t{maxPassUpdates} * maxQuantiles);
        DeviceArray<PassUpdate> updates;
        DeviceArray<float> readings;
        Event uploaded = createEvent();
        Event answered = createEvent();
        /// Where the answers belong; empty when none are awaited.
        std::span<float> destination;
    };

    struct Extent {
        /// The stretch of the batch's readings that the pass uses.
        std::span<const float> readings;
        std::uint32_t freshCount = 0;
        std::uint32_t longestUpdate = 0;
    };

    Extent plan(const IndexWork& pass, Stage& stage);
    void upload(const IndexWork& pass, const Extent& extent, Stage& stage, cudaStream_t stream);
    void compute(const IndexWork& pass, const Extent& extent, Stage& stage, bool timed);
    void measureShares(std::chrono::duration<double, std::milli> onHost);
    static void collect(Stage& stage);

    DeviceState& m_state;
    Quantiles m_quantiles;
    PassPlan m_plan;
    Stream m_uploadStream = createStream();
    std::array<Stage, 3> m_stages;
    SortMerge m_sortMerge;
    /// Timing events cost microseconds, so only some batches are timed, and the others are taken to be alike.
    std::uint64_t m_batches = 0;
    Event m_timedStart = createEvent(cudaEventDefault);
    Event m_timedUpload = createEvent(cudaEventDefault);
    Event m_timedAnswer = createEvent(cudaEventDefault);
    TransferShares m_shares;
    DeviceArray<EntryKey> m_fresh;
    DeviceArray<EntryKey> m_freshSpare;
    DeviceArray<std::uint16_t> m_heldDeaths;
    DeviceArray<std::uint16_t> m_freshDeaths;
    DeviceArray<std::uint32_t> m_lives;
    DeviceArray<std::uint16_t> m_aliveInTile;
    DeviceArray<std::uint32_t> m_aliveInGroup;
};

} // namespace tidemark
