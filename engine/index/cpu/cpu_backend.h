#pragma once

#include "engine/index/backend.h"

namespace tidemark {

std::unique_ptr<Backend> openCpuBackend(std::string reason, const BackendTuning& tuning = {});

} // namespace tidemark
