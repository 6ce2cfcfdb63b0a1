#pragma once

#include "engine/doctor/doctor.h"
#include "engine/doctor/test_workload.h"

namespace tidemark {

/// How long any one step may take on the GPU.
inline constexpr std::chrono::seconds doctorsPatience{10};

/// Tells of driver, device, memory, watchdog, link and round trip, in that order. Throws GpuError where it gets no
/// further. Only a build with CUDA has it.
void checkCard(int device, TestWorkload& specimen, const Tell& tell);

} // namespace tidemark
