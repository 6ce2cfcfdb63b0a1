#include "engine/index/cuda/cuda_windows.h"

#include "engine/index/cuda/nvtx_range.h"

#include <algorithm>

namespace tidemark {
namespace {

/// The keys cut on either side of a rank. The rest of a window's capacity is room to grow.
constexpr std::uint32_t halfWindow = windowCapacity * 2 / 5;

} // namespace

CudaWindows::CudaWindows(DeviceState& state, CudaBatchPass& pass, const Quantiles& quantiles)
    : m_state(state), m_pass(pass), m_quantiles(quantiles)
{
}

void CudaWindows::cut(std::uint32_t held)
{
    const NvtxRange range("cut windows");
    m_keys.prepare(std::size_t{2} * m_quantiles.size() * windowCapacity, m_state.share);
    m_stretches.prepare(std::size_t{2} * m_quantiles.size(), m_state.share);
    m_heldAtCut = m_heldAtFold = m_held = held;
    m_margin = windowCapacity;
    for (std::size_t q = 0; q < m_quantiles.size(); ++q) {
        const std::uint32_t rank = m_quantiles.rank(q, held);
        m_cuts.begins[q] = rank - std::min(rank, halfWindow);
        m_cuts.ends[q] = std::min(rank + halfWindow, held);
        m_margin = std::min(m_margin, marginOf(q, rank - m_cuts.begins[q], m_cuts.ends[q] - m_cuts.begins[q]));
    }
    launchCutWindows(m_state.keys.data(), held, m_cuts, arrays(), m_state.stream.get());
    awaitWork(m_state.stream.get(), m_state.share.timeout());
    m_cut = true;
}

void CudaWindows::drop()
{
    fold();
    m_cut = false;
}

/// A window that reaches an end of the index takes in every key beyond, so no rank can leave it on that side.
std::uint32_t CudaWindows::marginOf(std::size_t window, std::uint32_t position, std::uint32_t size) const
{
    return std::min({m_cuts.begins[window] > 0 ? position : windowCapacity,
                     m_cuts.ends[window] < m_heldAtCut ? size - 1 - position : windowCapacity, windowCapacity - size});
}

/// An update moves a rank towards either edge by no more than the greater of its new and old number of readings.
std::size_t CudaWindows::sureFor(const IndexWork& work) const
{
    const std::size_t most = std::min(work.size(), maxPassUpdates - m_unfolded.size());
    std::uint32_t reach = 0;
    for (std::size_t i = 0; i < most; ++i) {
        reach += std::max(work.batch.updates[i].count, work.replaced[i]);
        if (reach > m_margin) {
            return i;
        }
    }
    return most;
}

LoneArrays CudaWindows::arrays() const
{
    const std::size_t in = std::size_t{m_inputHalf} * m_quantiles.size();
    const std::size_t out = m_quantiles.size() - in;
    return {.keysIn = m_keys.data() + in * windowCapacity,
            .keysOut = m_keys.data() + out * windowCapacity,
            .windowsIn = m_stretches.data() + in,
            .windowsOut = m_stretches.data() + out,
            .quantiles = m_quantiles};
}

void CudaWindows::advance(StationId station)
{
    m_inputHalf ^= 1;
    m_unfolded.push_back(station);
}

void CudaWindows::observe(const LoneReport& report, std::uint32_t held)
{
    m_held = held;
    m_margin = windowCapacity;
    for (std::size_t q = 0; q < m_quantiles.size(); ++q) {
        m_margin = std::min(m_margin, marginOf(q, static_cast<std::uint32_t>(report.answers[q]),
                                               static_cast<std::uint32_t>(report.windowSizes[q])));
    }
}

void CudaWindows::fold()
{
    if (m_unfolded.empty()) {
        return;
    }
    std::ranges::sort(m_unfolded);
    m_unfolded.erase(std::ranges::unique(m_unfolded).begin(), m_unfolded.end());
    awaitWork(stream(), m_state.share.timeout()); // The last update may still be writing its slot.
    m_pass.fold(m_unfolded, m_heldAtFold, m_held);
    m_heldAtFold = m_held;
    m_unfolded.clear();
}

} // namespace tidemark
