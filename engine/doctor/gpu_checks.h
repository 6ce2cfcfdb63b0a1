#pragma once

#include "engine/doctor/doctor.h"
#include "engine/doctor/round_trip_data.h"

namespace tidemark {

/// How long any one operation may take on the GPU.
inline constexpr std::chrono::seconds doctorTimeout{10};

/// Reports the driver, device, memory, watchdog, link and round trip, in that order. Throws GpuError if a check cannot
/// be made. It is defined only in a build with CUDA.
void checkCard(int device, RoundTripData& data, const DiagnosisHandler& report);

} // namespace tidemark
