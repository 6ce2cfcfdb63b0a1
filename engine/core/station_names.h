#pragma once

#include "engine/core/batch.h"

#include <array>
#include <bit>
#include <memory>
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
    /// The names that a table had at one time. Another thread may read them while more are added.
    class View {
    public:
        View() = default;
        explicit View(const StationNames& names) : m_names(&names), m_size(names.size()) {}

        const std::string& operator[](StationId id) const { return (*m_names)[id]; }
        std::size_t size() const { return m_size; }

    private:
        const StationNames* m_names = nullptr;
        std::size_t m_size = 0;
    };

    StationNames() = default;
    StationNames(StationNames&&) noexcept = default;
    StationNames& operator=(StationNames&&) noexcept = default;

    /// Adds the name if it is new.
    StationId admit(std::string_view name);
    /// The id keeps its name, but the name is no longer found, and gets a new id if it is added again.
    void forget(StationId id) { m_ids.erase(at(id)); }
    /// Uses up an id, as a name that is then forgotten would.
    void skipId();
    /// Keeps only these ids, which are ascending, and numbers them from 0.
    void renumber(std::span<const StationId> oldIds);
    std::optional<StationId> find(std::string_view name) const;

    const std::string& operator[](StationId id) const { return at(id); }
    std::size_t size() const { return m_size; }
    View view() const { return View(*this); }
    std::vector<std::string> all() const;

private:
    /// Block n has the ids from 2^n - 1 on. Unlike in a deque, adding a name moves nothing that a reader goes through.
    static unsigned blockOf(StationId id) { return static_cast<unsigned>(std::bit_width((id + 1) / 2)); }
    std::string& at(StationId id) const
    {
        const unsigned block = blockOf(id);
        return m_blocks[block][id + 1 - (StationId{1} << block)];
    }

    std::array<std::unique_ptr<std::string[]>, 32> m_blocks;
    std::size_t m_size = 0;
    std::unordered_map<std::string_view, StationId> m_ids;
};

} // namespace tidemark
