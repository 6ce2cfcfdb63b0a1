#pragma once

#include "engine/core/series/roster.h"

#include <QList>
#include <QPointF>

#include <memory>
#include <set>
#include <vector>

namespace tidemark {

/// Corners in degrees, with x to the east and y to the north. x goes past 180 where the outline crosses the date line.
using Outline = QList<QPointF>;

bool encloses(const Outline& outline, const Location& location);

/// Stations that the user has put in a group. Several of these may have the same name.
struct UserGroup {
    /// Empty for stations that keep the group of the roster or the input, even inside an outline.
    std::string name;
    /// Empty if it was not drawn.
    Outline outline = {};
    std::set<std::string> stations = {};

    bool operator==(const UserGroup&) const = default;
};

/// Throws std::invalid_argument unless a group may have this name.
void checkGroupName(const std::string& name);

/// The roster with these groups in place of its own. It is null if the roster is, and they have no station.
std::shared_ptr<const Roster> withGroups(const std::shared_ptr<const Roster>& roster,
                                         const std::vector<UserGroup>& groups);

} // namespace tidemark
