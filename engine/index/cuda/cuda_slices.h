#pragma once

#include "engine/index/cuda/cuda_batch_pass.h"
#include "engine/index/cuda/kernels/lone_kernel.h"

namespace tidemark {

/// The greater of an update's new and old number of readings. It moves no rank further than that.
inline std::uint32_t reachOf(const IndexWork& work, std::size_t update)
{
    return std::max(work.batch.updates[update].count, work.replaced[update]);
}

/// The rank slices on the GPU: the keys around each quantile's rank, which are all that a lone update has to touch.
/// While slices are cut, the sorted array lags behind the slices and the slots, and folds bring it up to date.
template <class Key>
class CudaSlices {
public:
    CudaSlices(DeviceState<Key>& state, CudaBatchPass<Key>& pass, const Quantiles& quantiles);

    bool isCut() const { return m_cut; }
    /// The sorted array must be up to date, and larger than a slice. The slices are large if `large` is set, or if
    /// small ones might not take the first update of the work.
    void cut(const IndexWork& work, bool large);
    /// Whether the slices are large though no long update has come for a while. Small ones are quicker to update.
    bool areOversized() const { return m_tiles == largeSliceTiles && m_shortInRow >= maxPassUpdates; }
    /// Brings the sorted array up to date and stops using the slices.
    void drop();

    /// How many of these updates, from the first, are certain to leave every rank inside its slice. It may be 0.
    std::size_t safeUpdates(const IndexWork& work) const;
    /// Updates go on this stream, whose blocks take precedence over a fold's.
    cudaStream_t stream() const { return m_stream.get(); }
    /// The input and output arrays for the next update.
    LoneArrays<Key> arrays() const;
    /// Call it once an update has been started on arrays().
    void advance(const LoneUpdate& update);
    /// Recomputes the margin and the room from the positions of the ranks after the last update.
    void observe(const LoneReport<Key>& report, std::uint32_t held);

    bool foldIsDue() const
    {
        return m_unfolded.size() == maxPassUpdates || m_unfoldedReadings >= passReadingsFor(m_held);
    }
    /// Starts to bring the sorted array up to date, on the index's stream. The slices stay in use meanwhile.
    void fold();

private:
    void narrowMargin(std::size_t slice, std::uint32_t position, std::uint32_t size);

    DeviceState<Key>& m_state;
    CudaBatchPass<Key>& m_pass;
    Quantiles m_quantiles;
    Stream m_stream = m_state.resources.openStream(StreamPriority::Urgent);
    /// Each array has two halves, the input and the output, which swap roles after every update.
    DeviceArray<Key> m_keys;
    DeviceArray<Stretch<Key>> m_stretches;
    std::uint32_t m_inputHalf = 0;

    bool m_cut = false;
    SliceCuts m_cuts{};
    std::uint32_t m_heldAtCut = 0;
    std::uint32_t m_tiles = 0;
    /// How far every rank can still move, and how much every slice can still grow.
    std::uint32_t m_margin = 0;
    std::uint32_t m_room = 0;
    std::size_t m_shortInRow = 0;
    /// The stations updated since the last fold.
    std::vector<StationId> m_unfolded;
    std::uint32_t m_unfoldedReadings = 0;
    std::uint32_t m_heldAtFold = 0;
    std::uint32_t m_held = 0;
};

} // namespace tidemark
