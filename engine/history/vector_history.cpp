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

VectorHistory::StationVectors& VectorHistory::refresh(const WatchedStation& station, Readings readings,
                                                      const Clock& clock)
{
    const std::size_t at = std::ranges::find(m_ids, station.id) - m_ids.begin();
    if (at == m_ids.size()) {
        m_ids.push_back(station.id);
        m_vectors.emplace_back();
    }
    StationVectors& vectors = m_vectors[at];
    if (vectors.waterfall.cells().buckets().empty()) {
        vectors.waterfall.add(station.trustedTime, readings, clock.now());
    }
    const auto copy = [&] {
        vectors.median = readings.empty() ? NAN : medianOf(readings);
        vectors.readings = std::make_shared<ReadingBuffer>(readings);
    };
    vectors.readingsOutdated = vectors.readingsOutdated && !vectors.copyingReadings.runIfDue(clock, copy);
    return vectors;
}

void VectorHistory::fillSnapshot(std::span<const WatchedStation> watched, const KeptReadings& readings,
                                 const Clock& clock, Snapshot& snapshot)
{
    for (std::size_t at = m_ids.size(); at-- > stationsAlwaysKept;) {
        if (std::ranges::count(watched, m_ids[at], &WatchedStation::id) == 0) {
            m_ids.erase(m_ids.begin() + static_cast<std::ptrdiff_t>(at));
            m_vectors.erase(m_vectors.begin() + static_cast<std::ptrdiff_t>(at));
        }
    }
    StationId inWaterfall = noStation;
    for (std::size_t at = 0; at < watched.size(); ++at) {
        const StationVectors& vectors = refresh(watched[at], readings.of(watched[at].id), clock);
        StationTrace& trace = snapshot.traces[at];
        trace.readings = vectors.readings;
        trace.median = vectors.median;
        trace.hasVectors = vectors.waterfall.longest() > 1;
        if (trace.hasVectors) {
            snapshot.waterfallStation = trace.name;
            inWaterfall = watched[at].id;
        }
    }
    if (const auto shown = std::ranges::find(m_ids, inWaterfall); shown != m_ids.end()) {
        StationVectors& vectors = m_vectors[shown - m_ids.begin()];
        const auto copy = [&vectors] { vectors.sharedWaterfall = std::make_shared<Waterfall>(vectors.waterfall); };
        vectors.waterfallOutdated = vectors.waterfallOutdated && !vectors.copyingWaterfall.runIfDue(clock, copy);
        snapshot.waterfall = vectors.sharedWaterfall;
    }
}

} // namespace tidemark
