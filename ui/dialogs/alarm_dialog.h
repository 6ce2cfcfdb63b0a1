#pragma once

#include "engine/analysis/alerts/alarm.h"

class QWidget;

namespace tidemark {

class Monitor;

/// Asks for a note, and for a muting how long it lasts, and then makes the change. It returns at once.
void askToChangeAlarms(QWidget* parent, Monitor& monitor, std::vector<AlarmKey> alarms, AlarmChange::Kind kind);

} // namespace tidemark
