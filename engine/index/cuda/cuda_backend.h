#pragma once

#include "backend.h"

namespace tidemark {

/// Throws GpuError, saying why, unless every kernel has just run on the GPU.
std::unique_ptr<Backend> openCudaBackend(const std::string& reason, const BackendTuning& tuning = {});

} // namespace tidemark
