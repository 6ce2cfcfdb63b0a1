#pragma once

#include "ui/plots/live_plot.h"

namespace tidemark {

class Monitor;

/// Makes the plot follow the monitor's snapshots, view and alerts, and gives it its actions for following, copying and
/// exporting.
void showFrom(Monitor& monitor, LivePlot& plot);

} // namespace tidemark
