#pragma once

#include "engine/core/batch.h"

#include <deque>
#include <optional>
#include <span>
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

    /// Adds the name if it is new.
    StationId admit(std::string_view name);
    /// The id keeps its name, but the name is no longer found, and gets a new id if it is added again.
    void forget(StationId id) { m_ids.erase(m_names[id]); }
    /// Keeps only these ids, which are ascending, and numbers them from 0.
    void renumber(std::span<const StationId> oldIds);
    std::optional<StationId> find(std::string_view name) const;

    const std::string& operator[](StationId id) const { return m_names[id]; }
    std::size_t size() const { return m_names.size(); }
    std::vector<std::string> all() const { return {m_names.begin(), m_names.end()}; }

private:
    std::deque<std::string> m_names;
    std::unordered_map<std::string_view, StationId> m_ids;
};

} // namespace tidemark
