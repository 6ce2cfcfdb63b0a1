#pragma once

namespace tidemark {

class AlertsModel;
class PlotCanvas;

/// Marks the alerts along the top of a plot over data time, and draws a line at the chosen one.
void addAlertMarks(PlotCanvas& canvas, const AlertsModel& alerts);

} // namespace tidemark
