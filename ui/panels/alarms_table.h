#pragma once

class QWidget;

namespace tidemark {

class Monitor;

/// The table of alarms, with the buttons that change the selected ones.
QWidget* createAlarmsTable(Monitor& monitor);

} // namespace tidemark
