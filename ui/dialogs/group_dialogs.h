#pragma once

// The dialogs for the roster and for the user's groups. They return at once, and show their errors to the user.

#include "ui/models/monitor.h"

class QWidget;

namespace tidemark {

void askToOpenRoster(StationGroups& groups, QWidget* parent);
void askToNameOutline(Monitor& monitor, const Outline& outline, QWidget* parent);
void askToRenameGroup(StationGroups& groups, const std::string& name, QWidget* parent);
void askToRemoveGroup(StationGroups& groups, const std::string& name, QWidget* parent);
void askToMoveStation(Monitor& monitor, const QString& station, QWidget* parent);

} // namespace tidemark
