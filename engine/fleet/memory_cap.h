#pragma once

#include <cstddef>
#include <optional>

namespace tidemark {

/// How large a fleet fits in so much host memory. It is reckoned from counts and not measured, so which stations are
/// refused does not depend on timing or the backend, and there is always room for the CPU to take over.
class MemoryCap {
public:
    /// Nothing for no cap. Throws UsageError if the program alone would need more.
    MemoryCap(std::optional<std::size_t> bytes, bool withWindow);

    bool fits(std::size_t stations, std::size_t readings) const;
    /// If they hold no readings.
    std::size_t mostStations() const;

private:
    /// For the fleet.
    std::size_t m_room;
};

} // namespace tidemark
