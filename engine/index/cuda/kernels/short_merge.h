#pragma once

#include "engine/index/cuda/kernels/batch_kernels.h"

namespace tidemark {

/// A short pass has at most this many updates, all of them short.
inline constexpr std::uint32_t maxShortUpdates = 96;

/// Like launchExpand, but each update's keys come out sorted. It reads `planned` and the pass's readings only once, so
/// they may be in pinned host memory. It copies `planned` to the pass's updates.
template <class Key>
void launchExpandSorted(const PassArrays<Key>& pass, const PassUpdate* planned, cudaStream_t stream);

/// Merges the sorted updates and the index in two launches, where a radix sort and a merge take a dozen. `sorted` is
/// scratch space for the fresh keys.
template <class Key>
void launchShortMerge(const PassArrays<Key>& pass, const Key* index, std::uint32_t held, Key* sorted,
                      cudaStream_t stream);

} // namespace tidemark
