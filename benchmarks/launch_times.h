#pragma once

#include "engine/index/backend.h"

namespace tidemark {

/// Prints how long each kind of operation keeps the GPU busy with 105 million readings held. The backend must be CUDA.
void measureLaunches(const Backend& backend);

} // namespace tidemark
