#include "engine/fleet/reading_summary.h"

#include "engine/fleet/median_of.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace tidemark {
namespace {

constexpr std::size_t laneBytes = 16;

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

template <class Number>
Figures<Number> cleanByLanes(std::span<Number> readings)
{
    using Lanes [[gnu::vector_size(laneBytes)]] = Number;
    constexpr std::size_t lanes = laneBytes / sizeof(Number);
    constexpr std::size_t longestLaneSum = widthOf<Number> == Width::Wide ? maxUpdateReadings : 4096;
    if (readings.size() < 2 * lanes || readings.size() > longestLaneSum) {
        return cleanOneByOne(readings);
    }
    Figures<Number> figures{static_cast<std::uint32_t>(readings.size())};
    Lanes low = Lanes{} + figures.low;
    Lanes high = -low;
    Lanes sums = {};
    std::size_t done = 0;
    const auto takeNext = [&] {
        Lanes next;
        std::memcpy(&next, &readings[done], sizeof next);
        next += Number{0}; // -0 + 0 is 0.
        std::memcpy(&readings[done], &next, sizeof next);
        done += lanes;
        return next;
    };
    const auto lower = [](Lanes a, Lanes b) { return a < b ? a : b; };
    const auto higher = [](Lanes a, Lanes b) { return a > b ? a : b; };
    // Each running figure waits for its last step, so four vectors are combined before they join it.
    while (done + 4 * lanes <= readings.size()) {
        const Lanes a = takeNext();
        const Lanes b = takeNext();
        const Lanes c = takeNext();
        const Lanes d = takeNext();
        low = lower(low, lower(lower(a, b), lower(c, d)));
        high = higher(high, higher(higher(a, b), higher(c, d)));
        sums += (a + b) + (c + d);
    }
    while (done + lanes <= readings.size()) {
        const Lanes next = takeNext();
        low = lower(low, next);
        high = higher(high, next);
        sums += next;
    }
    Number sum = 0;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        figures.low = std::min(figures.low, Number{low[lane]});
        figures.high = std::max(figures.high, Number{high[lane]});
        sum += sums[lane];
    }
    for (Number& reading : readings.subspan(done)) {
        reading += Number{0};
        figures.low = std::min(figures.low, reading);
        figures.high = std::max(figures.high, reading);
        sum += reading;
    }
    figures.mean = sum / static_cast<Number>(readings.size());
    return std::isfinite(sum) ? figures : cleanOneByOne(readings); // A sum is finite only if all its terms are.
}

template <class Number>
CleanReadings cleanInPlace(std::span<Number> readings, bool withMedian)
{
    const auto [count, low, high, mean] = cleanByLanes(readings);
    if (count == 0) {
        constexpr double none = std::numeric_limits<double>::quiet_NaN();
        return {0, {none, none, none}};
    }
    const double least = widened(low);
    ReadingSummary summary{least, high == low ? least : widened(high), high == low ? least : widened(mean)};
    if (withMedian) {
        summary.median = medianOf(readings.first(count), summary.low, summary.high);
    }
    return {count, summary};
}

} // namespace

CleanReadings cleanReadings(std::span<float> readings, bool withMedian)
{
    return cleanInPlace(readings, withMedian);
}

CleanReadings cleanReadingsInto(Readings readings, ReadingRoom room, bool withMedian)
{
    if (!room.isWide() || !readings.fitFloats()) {
        room.fill(readings);
        return room.visit([withMedian](auto all) { return cleanInPlace(all, withMedian); });
    }
    // They are summarised while narrow, so that the summary does not depend on the room.
    thread_local std::vector<float> floats;
    floats.resize(readings.size());
    readings.copyTo(std::span(floats));
    const CleanReadings clean = cleanReadings(floats, withMedian);
    widen(std::span(floats).first(clean.count), room.as<double>());
    return clean;
}

ReadingSummary summaryOf(Readings readings)
{
    ReadingBuffer copy;
    return cleanReadingsInto(readings, copy.resize(readings.size(), readings.width()), true).summary;
}

} // namespace tidemark
