#pragma once

class QWidget;

namespace tidemark {

class Monitor;

/// The list of alerts. A click or Enter goes to one.
QWidget* createAlertsPanel(Monitor& monitor);

} // namespace tidemark
