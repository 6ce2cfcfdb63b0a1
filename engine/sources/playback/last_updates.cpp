#include "engine/sources/playback/last_updates.h"

#include "engine/core/series/series_name.h"
#include "engine/fleet/median_of.h"

#include <algorithm>
#include <cmath>

namespace tidemark {

void LastUpdates::Last::take(const SourceStep& next, MergedStreams& streams)
{
    step = next;
    if (streams.window() == nullptr) {
        window.reset();
        streams.read(copy.resize(step.count, step.width));
    } else if (window) {
        *window = *streams.window();
    } else {
        window = std::make_unique<WindowView>(*streams.window());
    }
}

bool LastUpdates::gather(MergedStreams& streams, Time position, const SourceLog& log, bool exact,
                         const std::function<void(const Attachment&)>& onAlert)
{
    for (const SourceStep* step = nullptr; (step = streams.peek()) != nullptr && step->position < position;
         streams.pop()) {
        if (log.stopping()) {
            return false;
        }
        if (step->kind == StepKind::Reset) {
            *this = {};
        }
        if (const std::optional<Attachment> alert =
                step->kind == StepKind::Alert && onAlert ? streams.attachment() : std::nullopt) {
            onAlert(*alert);
        }
        if (!namesAStation(step->kind)) {
            continue;
        }
        if (step->station >= m_places.size()) {
            m_places.resize(step->station + 1, noStation);
        }
        StationId& place = m_places[step->station];
        if (place == noStation && SeriesName::isPacked(streams.stationName())) {
            if (exact) { // Each channel has a clock of its own.
                break;
            }
            place = step->marks.forGroup ? noStation : placeOfSeries(streams.stationName());
        }
        if (step->marks.forGroup) {
            continue;
        }
        if (exact && (step->marks.restartsClock || (place == noStation && m_stations.size() >= mostExpiredStations))) {
            break;
        }
        if (place == noStation) {
            place = static_cast<StationId>(m_stations.size());
            m_stations.push_back({streams.stationName()});
        }
        Last& last = m_stations[place];
        m_held = m_held - last.step.count + step->count;
        last.take(*step, streams);
        m_clock = step->marks.restartsClock ? step->trustedTime() : std::max(m_clock, step->trustedTime());
        place = step->marks.forgets ? noStation : place;
    }
    return true;
}

/// A station has one place, whatever groups it passes through.
StationId LastUpdates::placeOfSeries(const std::string& series)
{
    const auto [known, isNew] = m_placesOfSeries.try_emplace(std::string(withoutGroup(series)), m_stations.size());
    if (isNew) {
        m_stations.push_back({series});
    }
    return known->second;
}

bool LastUpdates::hasExpired(const Last& last, Duration expiry) const
{
    return elapsed(last.step.trustedTime(), m_clock) > expiry;
}

bool LastUpdates::send(SourceOutput& output, Time position) const
{
    const Duration expiry = output.limits().expiry.value_or(Duration::max());
    return std::ranges::all_of(m_stations, [&](const Last& last) {
        SourceStep step = last.step;
        step.kind = StepKind::Silent;
        step.position = position;
        step.count = hasExpired(last, expiry) ? 0 : step.count;
        if (last.window && step.count > 0) {
            return output.sendWindow(step, *last.window);
        }
        return step.marks.forgets || output.send(step, [&last](ReadingRoom room) { room.fill(last.copy); });
    });
}

void LastUpdates::dropExpired(Duration expiry, MergedStreams& streams, SourceOutput& output)
{
    std::erase_if(m_stations, [&](const Last& last) { return hasExpired(last, expiry); });
    const bool renumbered = streams.renumberStations();
    m_places.clear();
    m_placesOfSeries.clear();
    m_held = 0;
    for (StationId place = 0; place < m_stations.size(); ++place) {
        Last& last = m_stations[place];
        last.step.station = renumbered ? output.station(last.name) : last.step.station;
        m_places.resize(std::max<std::size_t>(m_places.size(), last.step.station + 1), noStation);
        m_places[last.step.station] = place;
        if (SeriesName::isPacked(last.name)) {
            m_placesOfSeries.emplace(withoutGroup(last.name), place);
        }
        m_held += last.step.count;
    }
}

std::map<std::string, double> LastUpdates::medians() const
{
    std::map<std::string_view, ReadingBuffer> readings;
    for (const Last& last : m_stations) {
        readings[SeriesName::unpack(last.name).variable].append(last.readings());
    }
    std::map<std::string, double> medians;
    for (auto& [variable, all] : readings) {
        all.keepFinite();
        medians.emplace(variable, all.empty() ? std::nan("") : medianOf(all));
    }
    return medians;
}

Overviews overviewsOf(MergedStreams& streams, const TimeSpan& span, SourceOutput& output)
{
    constexpr int points = 500;
    // Each median goes through all readings held, so a large fleet gets fewer points.
    constexpr std::size_t readingsPerPoint = 30'000;
    Overviews overviews;
    LastUpdates state;
    std::size_t allowance = 0;
    for (int point = 0; point <= points; ++point) {
        const Time position = span.at(static_cast<double>(point) / points);
        if (!state.gather(streams, position + Duration(1), output)) {
            break;
        }
        allowance += readingsPerPoint;
        if (allowance >= state.readingsHeld() || point == points) {
            allowance = 0;
            if (const std::optional<Duration> expiry = output.limits().expiry) {
                state.dropExpired(*expiry, streams, output);
            }
            const std::map<std::string, double> medians = state.medians();
            for (const auto& [variable, median] : medians) {
                overviews[variable].push_back({position, median});
            }
            for (auto& [variable, overview] : overviews) {
                if (!medians.contains(variable)) { // Its stations have all expired, so it has a gap.
                    overview.push_back({position, std::nan("")});
                }
            }
        }
    }
    return overviews;
}

} // namespace tidemark
