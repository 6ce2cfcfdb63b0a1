#pragma once

#include "engine/index/backend.h"

namespace tidemark {

/// Throws GpuUnusable unless the kernels have run on the card.
std::unique_ptr<Backend> openCudaBackend(const std::string& reason, const BackendTuning& tuning = {});

} // namespace tidemark
