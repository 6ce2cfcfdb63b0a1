#pragma once

#include "engine/core/series/location.h"

#include <algorithm>
#include <map>
#include <string>

namespace tidemark {

/// The stations that the user expects, and what the user has said of each.
struct Roster {
    struct Entry {
        /// What people call the station. It may be empty.
        std::string name;
        std::optional<Location> location = std::nullopt;
        /// Empty if the roster leaves that to the input.
        std::string group = {};

        bool operator==(const Entry&) const = default;
    };

    std::map<std::string, Entry, std::less<>> stations;

    /// Null if the station is not on it.
    const Entry* find(std::string_view station) const
    {
        const auto found = stations.find(station);
        return found == stations.end() ? nullptr : &found->second;
    }
    bool hasGroups() const
    {
        return std::ranges::any_of(stations, [](const auto& station) { return !station.second.group.empty(); });
    }
    bool operator==(const Roster&) const = default;
};

} // namespace tidemark
