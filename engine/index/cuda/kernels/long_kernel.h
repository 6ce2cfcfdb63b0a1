#pragma once

#include "engine/index/cuda/kernels/lone_update.h"

#include <cuda_runtime_api.h>

namespace tidemark {

/// Like launchLoneUpdate, for an update of more than maxShortReadings and at most maxLongReadings. The readings are
/// read once, before the report, and may be in pinned host memory. `scratch` has room for twice their number.
template <class Key>
void launchLongUpdate(const LoneArrays<Key>& arrays, const LoneUpdate& update, const NumberOf<Key>* readings,
                      ValueKeyOf<Key>* scratch, cudaStream_t stream);

} // namespace tidemark
