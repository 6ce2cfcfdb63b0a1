#pragma once

#include "engine/core/series/channel_name.h"

#include <functional>

namespace tidemark {

class AlertsModel;
class PlotCanvas;

/// Marks the alerts along the top of a plot over data time, and draws a line at the chosen one. It leaves
/// out those of other channels than `channel` gives.
void addAlertMarks(PlotCanvas& canvas, const AlertsModel& alerts, std::function<ChannelName()> channel);

} // namespace tidemark
