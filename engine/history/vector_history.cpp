#include "engine/history/vector_history.h"
#include "engine/fleet/median_of.h"
#include "engine/history/renumbering.h"

#include <algorithm>
#include <cmath>

namespace tidemark {

void VectorHistory::add(const AppliedBatch& applied, std::size_t first)
{
    for (std::size_t i = first; i < applied.steps.size(); ++i) {
        const UpdateHeader& update = applied.batch.updates[i];
        const auto found = std::ranges::find(m_ids, update.station);
        if (found == m_ids.end()) {
            continue;
        }
        StationVectors& vectors = m_vectors[found - m_ids.begin()];
        vectors.readingsOutdated = vectors.waterfallOutdated = true;
        if (const WindowView* const window = applied.batch.windowOf(update)) {
            // Until a window has moved by a channel, only the station's last update of the batch is worth a column.
            vectors.slid += window->addedCount;
            const auto later = applied.batch.updates.subspan(i + 1);
            if (vectors.slid * Waterfall::mostChannels < update.count &&
                std::ranges::find(later, update.station, &UpdateHeader::station) != later.end()) {
                continue;
            }
            vectors.slid = 0;
        }
        if (const Step& step = applied.steps[i]; step.isUpdateOrWarmUp()) {
            vectors.waterfall.add(step.trustedTime(), applied.batch.readingsOf(update), applied.answered);
        }
    }
}

void VectorHistory::renumber(std::span<const StationId> oldIds)
{
    VectorHistory renumbered;
    for (std::size_t at = 0; at < m_ids.size(); ++at) {
        const std::optional<StationId> id = newIdOf(m_ids[at], oldIds);
        if (id && *id < stationsAlwaysKept) {
            renumbered.m_vectors[*id] = std::move(m_vectors[at]);
        } else if (id) {
            renumbered.m_ids.push_back(*id);
            renumbered.m_vectors.push_back(std::move(m_vectors[at]));
        }
    }
    *this = std::move(renumbered);
}

VectorHistory::StationVectors& VectorHistory::refresh(StationId id, const Fleet& fleet, const Clock& clock)
{
    const Readings readings = fleet.appliedReadings(id);
    const std::size_t at = std::ranges::find(m_ids, id) - m_ids.begin();
    if (at == m_ids.size()) {
        m_ids.push_back(id);
        m_vectors.emplace_back();
    }
    StationVectors& vectors = m_vectors[at];
    if (vectors.waterfall.cells().buckets().empty()) {
        vectors.waterfall.add(fleet.station(id).trustedTime(), readings, clock.now());
    }
    const auto copy = [&] {
        vectors.median = readings.empty() ? NAN : medianOf(readings);
        vectors.readings = std::make_shared<ReadingBuffer>(readings);
    };
    vectors.readingsOutdated = vectors.readingsOutdated && !vectors.copyingReadings.runIfDue(clock, copy);
    return vectors;
}

void VectorHistory::beginSnapshot(const Fleet& fleet, const Clock& clock, Snapshot& snapshot)
{
    for (std::size_t at = m_ids.size(); at-- > stationsAlwaysKept;) {
        if (fleet.isForgotten(m_ids[at]) ||
            std::ranges::count(snapshot.traces, fleet.names()[m_ids[at]], &StationTrace::name) == 0) {
            m_ids.erase(m_ids.begin() + static_cast<std::ptrdiff_t>(at));
            m_vectors.erase(m_vectors.begin() + static_cast<std::ptrdiff_t>(at));
        }
    }
    m_shown = noStation;
    for (StationTrace& trace : snapshot.traces) {
        const StationId id = *fleet.names().find(trace.name);
        const StationVectors& vectors = refresh(id, fleet, clock);
        trace.readings = vectors.readings;
        trace.median = vectors.median;
        trace.hasVectors = vectors.waterfall.longest() > 1;
        if (trace.hasVectors) {
            snapshot.waterfallStation = trace.name;
            m_shown = id;
        }
    }
}

void VectorHistory::finishSnapshot(const Clock& clock, Snapshot& snapshot)
{
    if (const auto shown = std::ranges::find(m_ids, m_shown); shown != m_ids.end()) {
        StationVectors& vectors = m_vectors[shown - m_ids.begin()];
        const auto copy = [&vectors] { vectors.sharedWaterfall = std::make_shared<Waterfall>(vectors.waterfall); };
        vectors.waterfallOutdated = vectors.waterfallOutdated && !vectors.copyingWaterfall.runIfDue(clock, copy);
        snapshot.waterfall = vectors.sharedWaterfall;
    }
}

} // namespace tidemark
