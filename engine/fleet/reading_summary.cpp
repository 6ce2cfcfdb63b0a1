#include "engine/fleet/reading_summary.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tidemark {
namespace {

/// Of the finite readings, in their own width.
template <class Number>
struct Figures {
    std::uint32_t count = 0;
    Number low = std::numeric_limits<Number>::infinity();
    Number high = -low;
    Number mean = 0;
};

/// The general case, for readings that may not be finite.
template <class Number>
Figures<Number> cleanOneByOne(std::span<Number> readings)
{
    Figures<Number> figures;
    double sum = 0;
    for (const Number reading : readings) {
        if (std::isfinite(reading)) {
            const Number clean = reading + Number{0};
            readings[figures.count++] = clean;
            figures.low = std::min(figures.low, clean);
            figures.high = std::max(figures.high, clean);
            sum += clean;
        }
    }
    figures.mean = static_cast<Number>(sum / std::max(figures.count, 1U));
    if (!std::isfinite(sum)) [[unlikely]] { // Float64 readings near the end of their range.
        figures.mean = 0;
        for (const Number reading : readings.first(figures.count)) {
            figures.mean += reading / static_cast<Number>(figures.count);
        }
        figures.mean = std::clamp(figures.mean, figures.low, figures.high);
    }
    return figures;
}

/// The room is apart from the readings, or the same memory.
template <class Number>
Figures<Number> cleanByLanes(std::span<const Number> readings, std::span<Number> room, Writes writes)
{
    if (readings.size() < passLanes<Number>) {
        if (readings.data() != room.data()) {
            std::ranges::copy(readings, room.begin());
        }
        return cleanOneByOne(room);
    }
    Figures<Number> figures{static_cast<std::uint32_t>(readings.size())};
    double sum = 0;
    for (std::size_t done = 0; done < readings.size();) {
        constexpr std::size_t longestPiece = 4096; // A longer sum of float32 would lose too many digits.
        const std::size_t left = readings.size() - done;
        const std::size_t length = left > longestPiece ? longestPiece / 2 : left;
        const PassFigures<Number> piece = copyWithFigures(readings.subspan(done, length), &room[done], writes);
        figures.low = std::min(figures.low, piece.low);
        figures.high = std::max(figures.high, piece.high);
        sum += piece.sum;
        done += length;
    }
    figures.mean = static_cast<Number>(sum / figures.count);
    return std::isfinite(sum) ? figures : cleanOneByOne(room); // A sum is finite only if all its terms are.
}

template <class Number>
CleanReadings cleanInto(std::span<const Number> readings, std::span<Number> room, Writes writes)
{
    const auto [count, low, high, mean] = cleanByLanes(readings, room, writes);
    if (count == 0) {
        constexpr double none = std::numeric_limits<double>::quiet_NaN();
        return {0, {none, none, none}};
    }
    const double least = widened(low);
    ReadingSummary summary{least, high == low ? least : widened(high), high == low ? least : widened(mean)};
    return {count, summary};
}

} // namespace

CleanReadings cleanReadings(std::span<float> readings)
{
    return cleanInto<float>(readings, readings, Writes::Cached);
}

CleanReadings cleanReadingsInto(Readings readings, ReadingRoom room, Writes writes)
{
    if (!room.isWide() && readings.isWide()) {
        room.fill(readings);
        return cleanReadings(room.as<float>());
    }
    if (!room.isWide()) {
        return cleanInto(readings.as<float>(), room.as<float>(), writes);
    }
    if (!readings.fitFloats()) {
        return cleanInto(readings.as<double>(), room.as<double>(), writes);
    }
    // They are summarised while narrow, so that the summary does not depend on the room.
    thread_local std::vector<float> floats;
    floats.resize(readings.size());
    readings.copyTo(std::span(floats));
    const CleanReadings clean = cleanReadings(floats);
    widen(std::span(floats).first(clean.count), room.as<double>());
    return clean;
}

ReadingSummary summaryOf(Readings readings)
{
    ReadingBuffer copy;
    return cleanReadingsInto(readings, copy.resize(readings.size(), readings.width())).summary;
}

} // namespace tidemark
