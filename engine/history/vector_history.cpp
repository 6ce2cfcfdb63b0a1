#include "engine/history/vector_history.h"
#include "engine/fleet/reading_summary.h"

#include <algorithm>

namespace tidemark {

void VectorHistory::add(const AppliedBatch& applied)
{
    for (std::size_t i = 0; i < applied.steps.size(); ++i) {
        const UpdateHeader& update = applied.batch.updates[i];
        const auto found = std::ranges::find(m_ids, update.station);
        if (found == m_ids.end()) {
            continue;
        }
        Kept& kept = m_kept[found - m_ids.begin()];
        kept.readingsOutdated = kept.waterfallOutdated = true;
        if (const Step& step = applied.steps[i]; step.isUpdateOrWarmUp()) {
            kept.waterfall.add(step.time, applied.batch.readingsOf(update), applied.answered);
        }
    }
}

VectorHistory::Kept& VectorHistory::keep(StationId id, const StationState& station, const Clock& clock)
{
    const std::size_t at = std::ranges::find(m_ids, id) - m_ids.begin();
    if (at == m_ids.size()) {
        m_ids.push_back(id);
        m_kept.emplace_back();
    }
    Kept& kept = m_kept[at];
    if (kept.waterfall.cells().buckets().empty()) {
        kept.waterfall.add(station.lastTime, station.readings, clock.now());
    }
    const auto copy = [&] {
        std::vector<float> readings = station.readings;
        kept.median = cleanReadings(readings, true).summary.median;
        kept.readings = std::make_shared<std::vector<float>>(std::move(readings));
    };
    kept.readingsOutdated = kept.readingsOutdated && !kept.copyingReadings.runIfDue(clock, copy);
    return kept;
}

void VectorHistory::describe(const Fleet& fleet, const Clock& clock, Snapshot& snapshot)
{
    for (std::size_t at = m_ids.size(); at-- > stationsAlwaysKept;) {
        if (std::ranges::count(snapshot.traces, fleet.names()[m_ids[at]], &StationTrace::name) == 0) {
            m_ids.erase(m_ids.begin() + static_cast<std::ptrdiff_t>(at));
            m_kept.erase(m_kept.begin() + static_cast<std::ptrdiff_t>(at));
        }
    }
    for (StationTrace& trace : snapshot.traces) {
        const StationId id = *fleet.names().find(trace.name);
        const Kept& kept = keep(id, fleet.station(id), clock);
        trace.readings = kept.readings;
        trace.median = kept.median;
        trace.hasVectors = kept.waterfall.longest() > 1;
        if (trace.hasVectors) {
            snapshot.waterfallStation = trace.name;
        }
    }
    if (const std::optional<StationId> id = fleet.names().find(snapshot.waterfallStation)) {
        Kept& kept = keep(*id, fleet.station(*id), clock);
        const auto copy = [&kept] { kept.sent = std::make_shared<Waterfall>(kept.waterfall); };
        kept.waterfallOutdated = kept.waterfallOutdated && !kept.copyingWaterfall.runIfDue(clock, copy);
        snapshot.waterfall = kept.sent;
    }
}

} // namespace tidemark
