#pragma once

#include "engine/index/backend.h"

#include <vector>

namespace tidemark {

struct BackendStatus {
    /// The backend in use now.
    BackendInfo info;
    /// What has gone wrong with the GPU, and what was done about it. The list only grows, and stays short.
    std::vector<std::string> faults;
};

} // namespace tidemark
