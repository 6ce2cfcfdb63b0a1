#pragma once

// What every index works out from a batch's headers alone.

#include "engine/core/batch.h"
#include "engine/core/results.h"

#include <algorithm>
#include <limits>

namespace tidemark {

/// Throws std::invalid_argument if the batch is malformed. Returns the number of stations that it needs room for.
std::size_t checkBatch(const Batch& batch);

/// Moves the stations' counts on, and notes how many readings each update replaces and leaves held. Returns the number
/// held at the end. Throws std::length_error past maxHeldReadings.
std::uint32_t countHeld(std::span<const UpdateHeader> updates, std::uint32_t held,
                        std::span<std::uint32_t> stationCounts, std::span<std::uint32_t> replaced,
                        std::span<std::uint32_t> heldAfter);

template <class Number>
struct ResultRoom {
    std::span<Number> values;
    std::span<Number> medians;
};

/// Gives the results a row for each update. The medians start as NaN.
template <class Number>
ResultRoom<Number> shapeResults(Results& results, std::size_t updates, std::size_t quantiles, bool withMedians)
{
    results.width = quantiles;
    results.counts.resize(updates);
    const ResultRoom<Number> room{results.values.resize<Number>(updates * quantiles),
                                  results.stationMedians.resize<Number>(withMedians ? updates : 0)};
    std::ranges::fill(room.medians, std::numeric_limits<Number>::quiet_NaN());
    return room;
}

/// Sets the quantiles to NaN wherever nothing is held.
template <class Number>
void blankEmptyRows(const Results& results, std::span<Number> values)
{
    for (std::size_t i = 0; i < results.counts.size(); ++i) {
        if (results.counts[i] == 0) {
            std::fill_n(&values[i * results.width], results.width, std::numeric_limits<Number>::quiet_NaN());
        }
    }
}

} // namespace tidemark
