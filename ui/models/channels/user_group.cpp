#include "ui/models/channels/user_group.h"

#include "engine/formats/name_check.h"

#include <array>
#include <ranges>
#include <stdexcept>

namespace tidemark {
namespace {

/// By the even-odd rule.
bool enclosesPoint(const Outline& outline, double x, double y)
{
    bool inside = false;
    for (qsizetype i = 0; i < outline.size(); ++i) {
        const QPointF& a = outline[i];
        const QPointF& b = outline[(i + 1) % outline.size()];
        if ((a.y() > y) != (b.y() > y) && x < a.x() + (b.x() - a.x()) * (y - a.y()) / (b.y() - a.y())) {
            inside = !inside;
        }
    }
    return inside;
}

} // namespace

bool encloses(const Outline& outline, const Location& location)
{
    return std::ranges::any_of(std::array{0.0, 360.0, -360.0}, [&](double turn) {
        return enclosesPoint(outline, location.longitude + turn, location.latitude);
    });
}

void checkGroupName(const std::string& name)
{
    if (name.empty()) {
        throw std::invalid_argument("a group needs a name");
    }
    try {
        checkSeriesName({"station", {}, name});
    } catch (const std::exception& error) {
        throw std::invalid_argument(error.what());
    }
}

std::shared_ptr<const Roster> withGroups(const std::shared_ptr<const Roster>& roster,
                                         const std::vector<UserGroup>& groups)
{
    const auto counts = [](const UserGroup& group) { return !group.name.empty() && !group.stations.empty(); };
    if (std::ranges::none_of(groups, counts)) {
        return roster;
    }
    auto merged = std::make_shared<Roster>(roster ? *roster : Roster());
    for (const UserGroup& group : groups | std::views::filter(counts)) {
        for (const std::string& station : group.stations) {
            merged->stations[station].group = group.name;
        }
    }
    return merged;
}

} // namespace tidemark
