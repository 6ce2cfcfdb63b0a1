#pragma once

#include "engine/index/cuda/kernels/lone_update.h"

#include <cuda_runtime_api.h>

#include <span>

namespace tidemark {

/// Writes the updated stretches to the arrays' outputs in one launch. The report is stored before that is complete.
void launchLoneUpdate(const LoneArrays& arrays, const LoneUpdate& update, std::span<const float> readings,
                      cudaStream_t stream);

/// The positions in the index from which, and up to which, each window is cut.
struct WindowCuts {
    std::uint32_t begins[maxQuantiles];
    std::uint32_t ends[maxQuantiles];
};

/// Fills the inputs of `windows` from the index.
void launchCutWindows(const EntryKey* index, std::uint32_t held, const WindowCuts& cuts, const LoneArrays& windows,
                      cudaStream_t stream);

} // namespace tidemark
