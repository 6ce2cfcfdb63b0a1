#pragma once

#include "ui/models/channels/user_group.h"

#include <QObject>

namespace tidemark {

using StationPositions = std::map<std::string, Location, std::less<>>;

/// The roster, and the groups that the user has made in the window. A station is in at most one of those.
class StationGroups : public QObject {
    Q_OBJECT

public:
    StationGroups(std::string rosterFile, std::shared_ptr<const Roster> roster);

    /// Empty and null if there is no roster.
    const std::string& rosterFile() const { return m_rosterFile; }
    const std::shared_ptr<const Roster>& roster() const { return m_roster; }
    void setRoster(std::string file, std::shared_ptr<const Roster> roster);
    /// The roster with the user's groups in it, which the engine goes by.
    const std::shared_ptr<const Roster>& inEffect() const { return m_inEffect; }

    const std::vector<UserGroup>& groups() const { return m_groups; }
    void setGroups(std::vector<UserGroup> groups);
    /// The names of the user's groups, in order.
    std::set<std::string> names() const;
    bool hasOutlines() const;

    // These three throw std::invalid_argument for a bad name.

    /// The stations inside leave the groups that they were in.
    void draw(const std::string& name, const Outline& outline, const StationPositions& positions);
    /// With an empty name, the station goes back to the group of the roster or the input.
    void move(const std::string& station, const std::string& name);
    void rename(const std::string& from, const std::string& to);

    void remove(const std::string& name);
    /// A station inside an outline joins its group, unless the user has given it one. The outline drawn last wins.
    void takeIn(const StationPositions& positions);

signals:
    void changed();
    void renamed(const std::string& from, const std::string& to);

private:
    void withdraw(const std::string& station);
    void announce();

    std::string m_rosterFile;
    std::shared_ptr<const Roster> m_roster;
    std::vector<UserGroup> m_groups;
    std::shared_ptr<const Roster> m_inEffect = m_roster;
};

} // namespace tidemark
