#pragma once

class QWidget;

namespace tidemark {

class Monitor;

/// The list of alerts. A click or Enter shows an alert's time and station.
QWidget* createAlertsPanel(Monitor& monitor);

} // namespace tidemark
