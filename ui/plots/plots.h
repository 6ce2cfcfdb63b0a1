#pragma once

#include "timing_plot.h"

namespace tidemark {

/// The fleet's quantile bands and median.
LivePlot* createFleetPlot(const Quantiles& quantiles);
/// The chosen stations: the mean of each update, and the range of its readings.
LivePlot* createStreamsPlot();
TimingPlot* createLatencyPlot();
TimingPlot* createMemoryPlot(const BackendInfo& backend);

} // namespace tidemark
