#pragma once

#include "ui/plots/live_plot.h"

namespace tidemark {

/// Gives the plot its actions for following, copying and exporting.
void addPlotActions(LivePlot& plot, ViewState& view);

} // namespace tidemark
