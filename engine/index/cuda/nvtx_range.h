#pragma once

#include <nvtx3/nvtx3.hpp>

namespace tidemark {

struct NvtxDomain {
    static constexpr const char* name = "Tidemark";
};

/// Names a range of time for Nsight, for the object's lifetime. With no profiler attached it costs a few nanoseconds.
using NvtxRange = nvtx3::scoped_range_in<NvtxDomain>;

} // namespace tidemark
