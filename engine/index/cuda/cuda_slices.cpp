#include "engine/index/cuda/cuda_slices.h"

#include "engine/index/cuda/nvtx_range.h"

#include <algorithm>

namespace tidemark {
namespace {

/// The keys cut on either side of a rank. The rest of a slice's tiles are room to grow.
constexpr std::uint32_t halfSliceOf(std::uint32_t tiles)
{
    return tiles * tileSize * 3 / 8;
}

/// The reach of an update that newly cut slices are certain to take.
constexpr std::uint32_t certainReachOf(std::uint32_t tiles)
{
    return std::min(halfSliceOf(tiles) - 1, tiles * tileSize - 2 * halfSliceOf(tiles));
}

static_assert(certainReachOf(largeSliceTiles) >= maxLongReadings);

} // namespace

template <class Key>
CudaSlices<Key>::CudaSlices(DeviceState<Key>& state, CudaBatchPass<Key>& pass, const Quantiles& quantiles)
    : m_state(state), m_pass(pass), m_quantiles(quantiles)
{
}

template <class Key>
void CudaSlices<Key>::cut(const IndexWork& work, bool large)
{
    const NvtxRange range("cut windows"); // Users filter profiles by this name.
    m_keys.prepare(std::size_t{2} * m_quantiles.size() * sliceCapacity, m_state.resources);
    m_stretches.prepare(std::size_t{2} * m_quantiles.size(), m_state.resources);
    m_tiles = large || reachOf(work, 0) > certainReachOf(smallSliceTiles) ? largeSliceTiles : smallSliceTiles;
    const std::uint32_t halfSlice = halfSliceOf(m_tiles);
    const std::uint32_t held = work.heldBefore;
    m_heldAtCut = m_heldAtFold = m_held = held;
    m_margin = m_room = sliceCapacity;
    for (std::size_t q = 0; q < m_quantiles.size(); ++q) {
        const std::uint32_t rank = m_quantiles.rank(q, held);
        m_cuts.begins[q] = rank - std::min(rank, halfSlice);
        m_cuts.ends[q] = std::min(rank + halfSlice, held);
        narrowMargin(q, rank - m_cuts.begins[q], m_cuts.ends[q] - m_cuts.begins[q]);
    }
    launchCutSlices(m_state.keys.data(), held, m_cuts, arrays(), m_state.stream.get());
    awaitWork(m_state.stream.get(), m_state.resources.timeout());
    m_cut = true;
}

template <class Key>
void CudaSlices<Key>::drop()
{
    fold();
    m_cut = false;
}

/// A slice that reaches an end of the index takes every new key beyond that end, so its rank cannot leave on that side.
template <class Key>
void CudaSlices<Key>::narrowMargin(std::size_t slice, std::uint32_t position, std::uint32_t size)
{
    m_margin = std::min({m_margin, m_cuts.begins[slice] > 0 ? position : sliceCapacity,
                         m_cuts.ends[slice] < m_heldAtCut ? size - 1 - position : sliceCapacity});
    m_room = std::min(m_room, m_tiles * tileSize - size);
}

template <class Key>
std::size_t CudaSlices<Key>::safeUpdates(const IndexWork& work) const
{
    const std::size_t most = std::min(work.size(), maxPassUpdates - m_unfolded.size());
    std::uint32_t reach = 0;
    std::uint32_t growth = 0;
    for (std::size_t i = 0; i < most; ++i) {
        reach += reachOf(work, i);
        growth += work.batch.updates[i].count;
        if (reach > m_margin || growth > m_room) {
            return i;
        }
    }
    return most;
}

template <class Key>
LoneArrays<Key> CudaSlices<Key>::arrays() const
{
    const std::size_t in = std::size_t{m_inputHalf} * m_quantiles.size();
    const std::size_t out = m_quantiles.size() - in;
    return {.keysIn = m_keys.data() + in * sliceCapacity,
            .keysOut = m_keys.data() + out * sliceCapacity,
            .slicesIn = m_stretches.data() + in,
            .slicesOut = m_stretches.data() + out,
            .quantiles = m_quantiles,
            .sliceTiles = m_tiles};
}

template <class Key>
void CudaSlices<Key>::advance(const LoneUpdate& update)
{
    m_inputHalf ^= 1;
    m_unfolded.push_back(update.station);
    m_unfoldedReadings += update.count;
    m_shortInRow = std::max(update.count, update.oldCount) > maxShortReadings ? 0 : m_shortInRow + 1;
}

template <class Key>
void CudaSlices<Key>::observe(const LoneReport<Key>& report, std::uint32_t held)
{
    m_held = held;
    m_margin = m_room = sliceCapacity;
    for (std::size_t q = 0; q < m_quantiles.size(); ++q) {
        narrowMargin(q, report.position(q), static_cast<std::uint32_t>(report.sliceSizes[q]));
    }
}

template <class Key>
void CudaSlices<Key>::fold()
{
    if (m_unfolded.empty()) {
        return;
    }
    std::ranges::sort(m_unfolded);
    m_unfolded.erase(std::ranges::unique(m_unfolded).begin(), m_unfolded.end());
    awaitWork(stream(), m_state.resources.timeout()); // The last update may still be writing its slot.
    m_pass.fold(m_unfolded, m_heldAtFold, m_held);
    m_heldAtFold = m_held;
    m_unfolded.clear();
    m_unfoldedReadings = 0;
}

template class CudaSlices<EntryKey>;
template class CudaSlices<WideKey>;

} // namespace tidemark
