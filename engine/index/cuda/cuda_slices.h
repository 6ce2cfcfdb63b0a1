#pragma once

#include "engine/index/cuda/cuda_batch_pass.h"
#include "engine/index/cuda/kernels/lone_kernel.h"

namespace tidemark {

/// The rank slices on the GPU: the keys around each quantile's rank, which are all that a lone update has to touch.
/// While slices are cut, the sorted array lags behind the slices and the slots, and folds bring it up to date.
template <class Key>
class CudaSlices {
public:
    CudaSlices(DeviceState<Key>& state, CudaBatchPass<Key>& pass, const Quantiles& quantiles);

    bool isCut() const { return m_cut; }
    /// The sorted array must be up to date, and larger than a slice.
    void cut(std::uint32_t held);
    /// Brings the sorted array up to date and stops using the slices.
    void drop();

    /// How many of these updates, from the first, are certain to leave every rank inside its slice. It may be 0.
    std::size_t safeUpdates(const IndexWork& work) const;
    /// Updates go on this stream, whose blocks take precedence over a fold's.
    cudaStream_t stream() const { return m_stream.get(); }
    /// The input and output arrays for the next update.
    LoneArrays<Key> arrays() const;
    /// Call it once an update has been started on arrays().
    void advance(StationId station);
    /// Recomputes the margin from the positions of the ranks after the last update.
    void observe(const LoneReport<Key>& report, std::uint32_t held);

    bool foldIsDue() const { return m_unfolded.size() == maxPassUpdates; }
    /// Starts to bring the sorted array up to date, on the index's stream. The slices stay in use meanwhile.
    void fold();

private:
    std::uint32_t marginOf(std::size_t slice, std::uint32_t position, std::uint32_t size) const;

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
    /// How far every rank can still move, and every slice still grow.
    std::uint32_t m_margin = 0;
    /// The stations updated since the last fold.
    std::vector<StationId> m_unfolded;
    std::uint32_t m_heldAtFold = 0;
    std::uint32_t m_held = 0;
};

} // namespace tidemark
