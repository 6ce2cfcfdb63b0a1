#include "engine/sources/playback/last_updates.h"

#include <algorithm>
#include <cmath>

namespace tidemark {

bool LastUpdates::gather(MergedStreams& streams, Time position, const SourceLog& log)
{
    for (const SourceStep* step = nullptr; (step = streams.peek()) != nullptr && step->position < position;
         streams.pop()) {
        if (log.stopping()) {
            return false;
        }
        if (step->kind == StepKind::Reset) {
            *this = {};
        }
        if (!namesAStation(step->kind)) {
            continue;
        }
        if (step->station >= m_stations.size()) {
            m_stations.resize(step->station + 1);
        }
        Last& last = m_stations[step->station];
        if (!last.seen) {
            m_order.push_back(step->station);
        }
        m_held = m_held - last.readings.size() + step->count;
        last.seen = true;
        last.time = step->time;
        last.readings.resize(step->count);
        streams.read(last.readings);
    }
    return true;
}

bool LastUpdates::send(SourceOutput& output, Time position) const
{
    return output.send({position, 0, 0, StepKind::Reset}, {}) && std::ranges::all_of(m_order, [&](StationId station) {
               const Last& last = m_stations[station];
               return output.send(
                   {last.time, station, static_cast<std::uint32_t>(last.readings.size()), StepKind::Silent, position},
                   [&last](std::span<float> room) { std::ranges::copy(last.readings, room.begin()); });
           });
}

float LastUpdates::median() const
{
    std::vector<float> all;
    all.reserve(m_held);
    for (const Last& last : m_stations) {
        all.insert(all.end(), last.readings.begin(), last.readings.end());
    }
    if (all.empty()) {
        return NAN;
    }
    const auto middle = all.begin() + std::ssize(all) / 2;
    std::ranges::nth_element(all, middle);
    return *middle;
}

Overview overviewOf(MergedStreams& streams, const TimeSpan& span, const SourceLog& log)
{
    constexpr int points = 500;
    // Each median goes through all readings held, so a large fleet gets fewer points.
    constexpr std::size_t readingsPerPoint = 30'000;
    Overview overview;
    LastUpdates state;
    std::size_t allowance = 0;
    for (int point = 0; point <= points; ++point) {
        const Time position = span.at(static_cast<double>(point) / points);
        if (!state.gather(streams, position + Duration(1), log)) {
            break;
        }
        allowance += readingsPerPoint;
        if (allowance >= state.readingsHeld() || point == points) {
            allowance = 0;
            overview.push_back({position, state.median()});
        }
    }
    return overview;
}

} // namespace tidemark
