#pragma once

#include "engine/index/cuda/kernels/lone_update.h"

#include <cuda_runtime_api.h>

#include <span>

namespace tidemark {

/// Applies a short update: writes the updated stretches to the output arrays in one launch. The report arrives before
/// the writing is complete.
template <class Key>
void launchLoneUpdate(const LoneArrays<Key>& arrays, const LoneUpdate& update, std::span<const NumberOf<Key>> readings,
                      cudaStream_t stream);

/// Takes the same way through the driver as a lone update, and does nothing.
void launchEmptyKernel(cudaStream_t stream);

/// The range of positions in the index that each slice is cut from.
struct SliceCuts {
    std::uint32_t begins[maxQuantiles];
    std::uint32_t ends[maxQuantiles];
};

/// Fills the inputs of `slices` from the index.
template <class Key>
void launchCutSlices(const Key* index, std::uint32_t held, const SliceCuts& cuts, const LoneArrays<Key>& slices,
                     cudaStream_t stream);

} // namespace tidemark
