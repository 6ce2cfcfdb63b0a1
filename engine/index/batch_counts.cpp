#include "engine/index/batch_counts.h"

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace tidemark {

std::size_t checkBatch(const Batch& batch)
{
    std::size_t stations = 0;
    std::size_t end = 0;
    for (const UpdateHeader& update : batch.updates) {
        if (update.station >= maxStations) {
            throw std::invalid_argument(
                fmt::format("station id {} is past the limit of {} stations", update.station, maxStations));
        }
        if (update.count > maxUpdateReadings) {
            throw std::invalid_argument(
                fmt::format("an update has {} readings; the limit is {}", update.count, maxUpdateReadings));
        }
        if (const WindowView* const window = batch.windowOf(update)) {
            if (window->readings.size() != update.count || window->addedCount > update.count ||
                window->readings.width() > batch.readings.width()) {
                throw std::invalid_argument("a sliding window does not fit its update");
            }
        } else if (update.count > 0) {
            if (update.offset < end || std::size_t{update.offset} + update.count > batch.readings.size()) {
                throw std::invalid_argument("an update's readings are out of order or outside the batch");
            }
            end = std::size_t{update.offset} + update.count;
        }
        stations = std::max<std::size_t>(stations, update.station + 1);
    }
    return stations;
}

std::uint32_t countHeld(std::span<const UpdateHeader> updates, std::uint32_t held,
                        std::span<std::uint32_t> stationCounts, std::span<std::uint32_t> replaced,
                        std::span<std::uint32_t> heldAfter)
{
    for (std::size_t i = 0; i < updates.size(); ++i) {
        replaced[i] = std::exchange(stationCounts[updates[i].station], updates[i].count);
        held = held - replaced[i] + updates[i].count;
        if (held > maxHeldReadings) {
            throw std::length_error(fmt::format("the index cannot hold more than {} readings", maxHeldReadings));
        }
        heldAfter[i] = held;
    }
    return held;
}

} // namespace tidemark
