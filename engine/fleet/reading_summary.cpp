#include "engine/fleet/reading_summary.h"

#include "engine/fleet/median_of.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace tidemark {
namespace {

constexpr std::size_t lanes = 4;
using Lanes = float __attribute__((vector_size(lanes * sizeof(float))));

constexpr float infinity = std::numeric_limits<float>::infinity();

/// The general case, for readings that may not be finite.
CleanReadings cleanOneByOne(std::span<float> readings)
{
    std::uint32_t count = 0;
    ReadingSummary summary{infinity, -infinity, 0};
    double sum = 0;
    for (const float reading : readings) {
        if (std::isfinite(reading)) {
            readings[count++] = reading + 0.0F;
            summary.low = std::min(summary.low, reading);
            summary.high = std::max(summary.high, reading);
            sum += reading;
        }
    }
    if (count == 0) {
        constexpr float none = std::numeric_limits<float>::quiet_NaN();
        return {0, {none, none, none}};
    }
    summary.mean = static_cast<float>(sum / count);
    return {count, summary};
}

} // namespace

CleanReadings cleanReadings(std::span<float> readings)
{
    constexpr std::size_t longestFloatSum = 4096;
    if (readings.size() < 2 * lanes || readings.size() > longestFloatSum) {
        return cleanOneByOne(readings);
    }
    Lanes low = Lanes{} + infinity;
    Lanes high = -low;
    Lanes sum = {};
    std::size_t done = 0;
    for (; done + lanes <= readings.size(); done += lanes) {
        Lanes next;
        std::memcpy(&next, &readings[done], sizeof next);
        next += 0.0F; // -0 + 0 is 0.
        std::memcpy(&readings[done], &next, sizeof next);
        low = next < low ? next : low;
        high = next > high ? next : high;
        sum += next;
    }
    ReadingSummary summary{std::min({low[0], low[1], low[2], low[3]}), std::max({high[0], high[1], high[2], high[3]}),
                           sum[0] + sum[1] + sum[2] + sum[3]};
    for (float& reading : readings.subspan(done)) {
        reading += 0.0F;
        summary = {std::min(summary.low, reading), std::max(summary.high, reading), summary.mean + reading};
    }
    // A sum is finite only if all its terms are.
    if (!std::isfinite(summary.mean)) {
        return cleanOneByOne(readings);
    }
    summary.mean /= static_cast<float>(readings.size());
    return {static_cast<std::uint32_t>(readings.size()), summary};
}

CleanReadings cleanReadings(std::span<float> readings, bool withMedian)
{
    CleanReadings clean = cleanReadings(readings);
    if (withMedian && clean.count > 0) {
        clean.summary.median = medianOf(readings.first(clean.count), clean.summary.low, clean.summary.high);
    }
    return clean;
}

} // namespace tidemark
