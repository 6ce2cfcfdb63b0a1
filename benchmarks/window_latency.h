#pragma once

#include "benchmarks/frame_meter.h"

namespace tidemark {

/// Plays the standard workload in real time in the window, with median.cu, the forecast and the checks, and prints the
/// latency. Throws if an update is lost, or the predictor's median is not the index's.
void measureWindowLatency(FrameMeter& meter, Duration length);

} // namespace tidemark
