#pragma once

#include "engine/core/precision.h"

#include <cstddef>
#include <cstdint>
#include <optional>

namespace tidemark {

/// How large a fleet fits in a given amount of host memory. It is estimated from counts and not measured, so which
/// stations are refused does not depend on timing or the backend, and there is always room for the CPU to take over.
class MemoryCap {
public:
    /// No cap.
    MemoryCap() = default;
    /// Without `bytes` there is no cap. Throws UsageError if the program alone would need more.
    MemoryCap(std::optional<std::size_t> bytes, bool withWindow, bool withStationForecast = false);

    bool isSet() const { return m_room < SIZE_MAX / 2; }
    bool fits(std::size_t stations, std::size_t readings, Width width) const;
    /// The bytes that are left beside the program itself.
    std::size_t room() const { return m_room; }
    /// The most stations that fit, if they hold no readings.
    std::size_t mostStations() const;

private:
    std::size_t m_room = SIZE_MAX;
    std::size_t m_stationBytes = 1;
};

} // namespace tidemark
