#pragma once

#include "engine/index/cuda/cuda_batch_pass.h"
#include "engine/index/cuda/kernels/lone_kernel.h"

namespace tidemark {

/// The keys around each quantile's rank, which are all that a lone update has to touch. While they are cut, the index
/// lags behind them and the slots, and catches up in folds.
class CudaWindows {
public:
    CudaWindows(DeviceState& state, CudaBatchPass& pass, const Quantiles& quantiles);

    bool isCut() const { return m_cut; }
    /// The index must be up to date, and larger than a window.
    void cut(std::uint32_t held);
    /// Brings the index up to date, which makes it the one to use again.
    void drop();

    /// How many of these updates, from the first on, are sure to leave every rank inside its window. It may be none.
    std::size_t sureFor(const IndexWork& work) const;
    /// Updates go on this stream, whose blocks take precedence over a fold's.
    cudaStream_t stream() const { return m_stream.get(); }
    /// For the next update.
    LoneArrays arrays() const;
    /// An update has been started on arrays().
    void advance(StationId station);
    /// Takes note of where the last update has left the ranks.
    void observe(const LoneReport& report, std::uint32_t held);

    bool foldIsDue() const { return m_unfolded.size() == maxPassUpdates; }
    /// Starts to bring the index up to date, on the index's stream. The windows stay in use meanwhile.
    void fold();

private:
    std::uint32_t marginOf(std::size_t window, std::uint32_t position, std::uint32_t size) const;

    DeviceState& m_state;
    CudaBatchPass& m_pass;
    Quantiles m_quantiles;
    Stream m_stream = m_state.share.openStream(StreamPriority::Urgent);
    /// Inputs and outputs: two halves that change places.
    DeviceArray<EntryKey> m_keys;
    DeviceArray<Stretch> m_stretches;
    std::uint32_t m_inputHalf = 0;

    bool m_cut = false;
    WindowCuts m_cuts{};
    std::uint32_t m_heldAtCut = 0;
    /// How far any rank can move, or any window grow.
    std::uint32_t m_margin = 0;
    /// The stations updated since the last fold.
    std::vector<StationId> m_unfolded;
    std::uint32_t m_heldAtFold = 0;
    std::uint32_t m_held = 0;
};

} // namespace tidemark
