#pragma once

class QCustomPlot;

namespace tidemark {

class AlertsModel;

/// Marks the alerts along the top of a plot over data time, and draws a line at the chosen one.
void addAlertMarks(QCustomPlot& plot, const AlertsModel& alerts);

} // namespace tidemark
