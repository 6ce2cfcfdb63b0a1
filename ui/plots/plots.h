#pragma once

#include "timing_plot.h"

namespace tidemark {

/// The fleet's quantile bands and median.
LivePlot* createFleetPlot(const Quantiles& quantiles);
/// The chosen stations: the mean of each update, and the range of its readings.
LivePlot* createStreamsPlot();
/// The median, what was forecast for it, the fan ahead, and the score. Hidden while the forecast is off.
LivePlot* createForecastPlot();
/// The outputs of the user's kernel, and why its file does not run. Hidden while there is none.
LivePlot* createPredictorPlot();
TimingPlot* createLatencyPlot();
TimingPlot* createMemoryPlot(const BackendInfo& backend);

} // namespace tidemark
