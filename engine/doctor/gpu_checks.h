#pragma once

#include "doctor.h"
#include "specimen.h"

namespace tidemark {

/// How long any one step may take on the GPU.
inline constexpr std::chrono::seconds doctorsPatience{10};

/// Tells of driver, device, memory, watchdog, link and round trip, in that order. Throws GpuError where it gets no
/// further. Only a build with CUDA has it.
void checkCard(int device, Specimen& specimen, const Tell& tell);

} // namespace tidemark
