#include "tests/support/oracle.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

namespace tidemark::test {

std::vector<WideUpdate> withMoreDigits(std::span<const PlainUpdate> updates, std::size_t first)
{
    std::vector<WideUpdate> wide;
    for (const PlainUpdate& update : updates) {
        const std::size_t steps = wide.size() < first ? 0 : (wide.size() - first + 1) % 3;
        wide.push_back({update.station, Readings(update.readings).values()});
        for (std::size_t step = 0; step < steps; ++step) {
            for (double& reading : wide.back().readings) {
                reading = std::nextafter(reading, HUGE_VAL);
            }
        }
    }
    return wide;
}

std::vector<WideUpdate> asSlidingWindows(std::span<const WideUpdate> updates, std::size_t length)
{
    std::mt19937 random(11);
    std::map<StationId, WindowView> last;
    std::vector<WideUpdate> windows;
    std::uint64_t number = 0;
    for (const WideUpdate& update : updates) {
        const WindowView before = std::exchange(last[update.station], {});
        if (update.readings.empty()) {
            windows.push_back(update);
            continue;
        }
        const auto tape = std::make_shared<ReadingBuffer>();
        const std::size_t added = std::min(update.readings.size(), length);
        tape->addFinite(before.readings);
        tape->addFinite(std::span(update.readings).last(added));
        const std::size_t dropped = tape->size() - std::min(tape->size(), length);
        const Readings readings = tape->view().subspan(dropped, tape->size() - dropped);
        std::vector<double> sorted = readings.values();
        std::ranges::sort(sorted);
        const WindowView& view = last[update.station] = {.tape = tape,
                                                         .readings = readings,
                                                         .number = ++number,
                                                         .follows = before.number,
                                                         .addedCount = static_cast<std::uint32_t>(added),
                                                         .droppedCount = static_cast<std::uint32_t>(dropped),
                                                         .median = sorted[sorted.size() / 2]};
        if (const auto chance = random() % 100; chance > 0) {
            windows.push_back({update.station, readings.values(), chance > 1 ? std::optional(view) : std::nullopt});
        }
    }
    return windows;
}

PackedBatch::PackedBatch(std::span<const WideUpdate> updates)
{
    for (const WideUpdate& update : updates) {
        if (update.window) {
            m_headers.push_back({update.station, firstWindowOffset + static_cast<std::uint32_t>(m_windows.size()),
                                 static_cast<std::uint32_t>(update.readings.size())});
            m_windows.push_back(*update.window);
            if (update.window->readings.isWide()) {
                m_readings.widen();
            }
            continue;
        }
        for (std::size_t gap = m_headers.size() % 3; gap > 0; --gap) {
            m_readings.add(-7e30F);
        }
        m_headers.push_back({update.station, static_cast<std::uint32_t>(m_readings.size()),
                             static_cast<std::uint32_t>(update.readings.size())});
        for (const double reading : update.readings) {
            m_readings.add(reading);
        }
    }
}

std::vector<Entry> Oracle::entries() const
{
    std::vector<Entry> entries;
    for (const auto& [station, readings] : m_stations) {
        for (const double value : readings) {
            entries.push_back({value == 0 ? 0.0 : value, station});
        }
    }
    std::ranges::sort(entries, [](const Entry& a, const Entry& b) {
        return a.value != b.value ? a.value < b.value : a.station < b.station;
    });
    return entries;
}

std::vector<double> Oracle::wideQuantiles(const std::vector<Entry>& entries, const Quantiles& levels)
{
    std::vector<double> values;
    const std::uint64_t n = entries.size();
    for (std::size_t q = 0; n > 0 && q < levels.size(); ++q) {
        values.push_back(entries[std::min(n - 1, levels.level(q) * n / Quantiles::whole)].value);
    }
    return values;
}

std::vector<float> Oracle::quantiles(const std::vector<Entry>& entries, const Quantiles& levels)
{
    const std::vector<double> wide = wideQuantiles(entries, levels);
    std::vector<float> values(wide.size());
    std::ranges::transform(wide, values.begin(), narrowed);
    return values;
}

} // namespace tidemark::test
