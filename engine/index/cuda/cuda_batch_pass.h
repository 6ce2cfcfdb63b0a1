#pragma once

#include "engine/index/cuda/device_state.h"
#include "engine/index/cuda/kernels/batch_kernels.h"
#include "engine/index/cuda/kernels/sort_merge.h"
#include "engine/index/cuda/slide_plan.h"
#include "engine/index/cuda/stage_timer.h"
#include "engine/index/pass_limits.h"
#include "engine/index/pass_plan.h"

#include <array>

namespace tidemark {

/// Cuts a batch into passes and keeps three in flight: while one is answered, the next is sorted and a third uploaded.
template <class Key>
class CudaBatchPass {
public:
    using Number = NumberOf<Key>;

    CudaBatchPass(DeviceState<Key>& state, const Quantiles& quantiles);

    TransferShares run(const IndexWork& work);
    StageTimer& timer() { return m_timer; }

    /// Runs a pass without answers, which replaces these stations' keys with the readings in their slots. The stations
    /// must be in ascending order. Returns as soon as the slots have been read.
    void fold(std::span<const StationId> stations, std::uint32_t heldBefore, std::uint32_t heldAfter);

private:
    /// The memory that each pass in flight needs for itself.
    struct PassBuffers {
        Pinned<PassUpdate> planned = allocatePinned<PassUpdate>(maxPassUpdates);
        Pinned<Number> answers = allocatePinned<Number>(std::size_t{maxPassUpdates} * maxQuantiles);
        Pinned<Number> medians = allocatePinned<Number>(maxPassUpdates);
        DeviceArray<PassUpdate> updates;
        DeviceArray<Number> readings;
        DeviceArray<Key> sorted;
        DeviceArray<std::uint16_t> heldDeaths;
        DeviceArray<std::uint16_t> freshDeaths;
        DeviceArray<EarlyDeath<Key>> earlyDeaths;
        CudaEvent answered = createEvent();
        bool inFlight = false;
        /// Where collect() copies the answers and the medians.
        std::span<Number> destination;
        std::span<Number> medianDestination;
    };

    struct Extent {
        std::uint32_t updates = 0;
        std::uint32_t heldBefore = 0;
        std::uint32_t heldAfter = 0;
        std::uint32_t freshCount = 0;
        std::uint32_t longestUpdate = 0;
        std::span<const EarlyDeath<Key>> earlyDeaths = {};
    };

    Extent plan(const IndexWork& pass, std::span<const Number> readings, PassBuffers& buffers);
    PassArrays<Key> arraysFor(const Extent& extent, PassBuffers& buffers);
    void mergeShort(PassArrays<Key>& arrays, const Extent& extent, std::span<const Number> readings,
                    PassBuffers& buffers);
    void upload(PassArrays<Key>& arrays, std::span<const Number> readings, PassBuffers& buffers, cudaStream_t stream);
    void uploadEarlyDeaths(PassArrays<Key>& arrays, const Extent& extent, PassBuffers& buffers, cudaStream_t stream);
    void sortAndMerge(const PassArrays<Key>& arrays, const Extent& extent, PassBuffers& buffers,
                      cudaStream_t sortStream);
    void answer(const PassArrays<Key>& arrays, PassBuffers& buffers, bool lastOfBatch, PassReader* reader = nullptr);
    void orderStreams(cudaStream_t earlier, cudaStream_t later);
    void collect(PassBuffers& buffers) const;
    void collectAll();

    DeviceState<Key>& m_state;
    Quantiles m_quantiles;
    PassPlan m_plan;
    SlidePlan<Key> m_slidePlan;
    Stream m_uploadStream = m_state.resources.openStream();
    Stream m_sortStream = m_state.resources.openStream();
    CudaEvent m_mark = createEvent();
    std::array<PassBuffers, 3> m_buffers;
    SortMerge<Key> m_sortMerge;
    StageTimer m_timer;
    Pinned<Number> m_shortReadings;
    DeviceArray<Key> m_fresh;
    DeviceArray<std::uint32_t> m_lives;
    DeviceArray<std::uint16_t> m_aliveInTile;
    DeviceArray<std::uint32_t> m_aliveInGroup;
    DeviceArray<std::byte> m_readersScratch;
};

} // namespace tidemark
