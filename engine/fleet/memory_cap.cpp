#include "engine/fleet/memory_cap.h"

#include "engine/core/usage_error.h"

#include <fmt/format.h>

#include <cstdint>

namespace tidemark {
namespace {

// Peaks on the CPU backend with the checks on, rounded up. docs/faults.md has the measurement.
constexpr std::size_t programBytes = std::size_t{192} << 20;
constexpr std::size_t windowBytes = std::size_t{192} << 20;
constexpr std::size_t stationBytes = 2048;
constexpr std::size_t stationForecastBytes = 5120;
constexpr std::size_t narrowReadingBytes = 48;
/// Both a reading and its key in the index take twice the room.
constexpr std::size_t wideReadingBytes = 2 * narrowReadingBytes;

} // namespace

MemoryCap::MemoryCap(std::optional<std::size_t> bytes, bool withWindow, bool withStationForecast)
    : m_room(bytes.value_or(SIZE_MAX)), m_stationBytes(stationBytes + (withStationForecast ? stationForecastBytes : 0))
{
    const std::size_t fixed = programBytes + (withWindow ? windowBytes : 0);
    if (m_room <= fixed) {
        throw UsageError(fmt::format("--memory must be over {}M, which {} can take before it holds a station",
                                     fixed >> 20, withWindow ? "the window" : "the program"));
    }
    m_room -= fixed;
}

bool MemoryCap::fits(std::size_t stations, std::size_t readings, Width width) const
{
    const std::size_t readingBytes = width == Width::Wide ? wideReadingBytes : narrowReadingBytes;
    return stations * m_stationBytes + readings * readingBytes <= m_room;
}

std::size_t MemoryCap::mostStations() const
{
    return m_room / m_stationBytes;
}

} // namespace tidemark
