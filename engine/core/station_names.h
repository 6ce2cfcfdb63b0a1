#pragma once

#include "engine/core/batch.h"

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tidemark {

/// Numbers names in order of first appearance. References to names stay valid as the table grows.
class StationNames {
public:
    StationNames() = default;
    StationNames(StationNames&&) noexcept = default;
    StationNames& operator=(StationNames&&) noexcept = default;

    /// Adds the name if it is new. Returns nothing if there are already maxStations names.
    std::optional<StationId> idOf(std::string_view name);
    /// Like idOf(), but throws BadRow at the limit.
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
