#include "ui/models/channels/station_groups.h"

#include <ranges>

namespace tidemark {

StationGroups::StationGroups(std::string rosterFile, std::shared_ptr<const Roster> roster)
    : m_rosterFile(std::move(rosterFile)), m_roster(std::move(roster))
{
}

void StationGroups::setRoster(std::string file, std::shared_ptr<const Roster> roster)
{
    m_rosterFile = std::move(file);
    m_roster = std::move(roster);
    announce();
}

void StationGroups::setGroups(std::vector<UserGroup> groups)
{
    m_groups = std::move(groups);
    announce();
}

std::set<std::string> StationGroups::names() const
{
    std::set<std::string> all;
    for (const UserGroup& group : m_groups) {
        all.insert(group.name);
    }
    all.erase("");
    return all;
}

bool StationGroups::hasOutlines() const
{
    return std::ranges::any_of(m_groups, [](const UserGroup& group) { return !group.outline.isEmpty(); });
}

void StationGroups::draw(const std::string& name, const Outline& outline, const StationPositions& positions)
{
    checkGroupName(name);
    UserGroup drawn{name, outline};
    for (const auto& [station, location] : positions) {
        if (encloses(outline, location)) {
            withdraw(station);
            drawn.stations.insert(station);
        }
    }
    m_groups.push_back(std::move(drawn));
    announce();
}

void StationGroups::move(const std::string& station, const std::string& name)
{
    if (!name.empty()) {
        checkGroupName(name);
    }
    withdraw(station);
    const auto known = std::ranges::find(m_groups, name, &UserGroup::name);
    (known != m_groups.end() ? *known : m_groups.emplace_back(name)).stations.insert(station);
    announce();
}

void StationGroups::rename(const std::string& from, const std::string& to)
{
    checkGroupName(to);
    for (UserGroup& group : m_groups) {
        group.name = group.name == from ? to : group.name;
    }
    announce();
    emit renamed(from, to);
}

void StationGroups::remove(const std::string& name)
{
    std::erase_if(m_groups, [&](const UserGroup& group) { return group.name == name; });
    announce();
}

void StationGroups::takeIn(const StationPositions& positions)
{
    bool anyJoined = false;
    for (const auto& [station, location] : positions) {
        const auto latestFirst = std::views::reverse(m_groups);
        const auto around = std::ranges::find_if(
            latestFirst, [&](const UserGroup& group) { return encloses(group.outline, location); });
        if (around != latestFirst.end() &&
            std::ranges::none_of(m_groups, [&](const UserGroup& group) { return group.stations.contains(station); })) {
            around->stations.insert(station);
            anyJoined = true;
        }
    }
    if (anyJoined) {
        announce();
    }
}

void StationGroups::withdraw(const std::string& station)
{
    for (UserGroup& group : m_groups) {
        group.stations.erase(station);
    }
}

void StationGroups::announce()
{
    std::erase_if(m_groups, [](const UserGroup& group) { return group.outline.isEmpty() && group.stations.empty(); });
    m_inEffect = withGroups(m_roster, m_groups);
    emit changed();
}

} // namespace tidemark
