#pragma once

#include "engine/core/batch.h"

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tidemark {

/// Numbers names in order of first appearance. A name stays where it is for as long as the table does.
class StationNames {
public:
    StationNames() = default;
    StationNames(StationNames&&) noexcept = default;
    StationNames& operator=(StationNames&&) noexcept = default;

    /// Nothing if the name is new and there are maxStations already.
    std::optional<StationId> idOf(std::string_view name);
    /// Throws BadRow instead.
    StationId admit(std::string_view name);
    std::optional<StationId> find(std::string_view name) const;

    const std::string& operator[](StationId id) const { return m_names[id]; }
    std::size_t size() const { return m_names.size(); }
    std::vector<std::string> all() const { return {m_names.begin(), m_names.end()}; }

private:
    std::deque<std::string> m_names;
    std::unordered_map<std::string_view, StationId> m_ids;
};

} // namespace tidemark
