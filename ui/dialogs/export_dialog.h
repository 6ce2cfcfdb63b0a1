#pragma once

#include "ui/models/monitor.h"
#include "ui/plots/timing_plot.h"

namespace tidemark {

/// Asks which timing charts to export, of this run or of a recording that is open, and then where to.
void askToExportCharts(Monitor& monitor, TimingPlot& plot, QWidget* parent);

} // namespace tidemark
