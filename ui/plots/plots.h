#pragma once

#include "live_plot.h"

namespace tidemark {

/// The fleet's quantile bands and median.
LivePlot* createFleetPlot(const Quantiles& quantiles);
/// The chosen stations: the mean of each update, and the range of its readings.
LivePlot* createStreamsPlot();
LivePlot* createLatencyPlot();
LivePlot* createMemoryPlot(const BackendInfo& backend);

} // namespace tidemark
