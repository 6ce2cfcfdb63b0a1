#include "engine/analysis/forecast/stations/surroundings.h"

#include "engine/analysis/forecast/stations/station_course.h"
#include "engine/analysis/places/agreed_clock.h"
#include "engine/analysis/prefetch.h"
#include "engine/analysis/renumbered.h"
#include "engine/analysis/running_mean.h"

namespace tidemark {
namespace {

/// So that one station cannot carry a mean far.
float sharedForm(float input)
{
    return std::max(-4.0F, std::min(4.0F, input));
}

} // namespace

/// Weighted means over some stations. All are 0 if none of them has a recent report.
struct Surroundings::Mean {
    float weight = 0;
    float level = 0;
    float over2 = 0;
    float over6 = 0;
    float fromLongMean = 0;
    float forecast = 0;
};

Surroundings::Surroundings(Duration horizon)
    : m_cellsPerSecond(StationCourse::cellsAhead / toSeconds(horizon)),
      m_kilometresAway(std::min(60 * toSeconds(horizon) / 3600, 1000.0))
{
}

void Surroundings::locate(StationId id, Location location)
{
    if (!m_map.update(id, location)) {
        return;
    }
    m_shared.resize(std::max(m_shared.size(), m_map.size()));
    m_neighbours.resize(m_shared.size());
    Neighbours& own = m_neighbours[id];
    own.ids.fill(noStation);
    std::array<StationMap::Neighbour, nearest> room;
    std::size_t at = 0;
    for (const StationMap::Neighbour found : m_map.findNeighbours(id, room)) {
        constexpr float asGoodAsTogether = 30;
        own.closeness[at] = asGoodAsTogether / (found.kilometres + asGoodAsTogether);
        own.ids[at++] = found.id;
    }
    constexpr std::array<std::pair<double, double>, directions> eastAndNorth = {{{-1, 0}, {1, 0}, {0, 1}, {0, -1}}};
    for (std::size_t direction = 0; direction < directions; ++direction) {
        const auto [east, north] = eastAndNorth[direction];
        const GlobePoint point = GlobePoint::offsetFrom(location, east * m_kilometresAway, north * m_kilometresAway);
        at = nearest + direction * inEachDirection;
        for (const StationMap::Neighbour found : m_map.findAround(point, id, std::span(room).first(inEachDirection))) {
            own.ids[at++] = static_cast<double>(found.kilometres) < m_kilometresAway ? found.id : noStation;
        }
    }
}

void Surroundings::share(StationId id, const Observation& seen)
{
    if (id >= m_shared.size()) {
        m_shared.resize(id + 1);
    }
    const auto shared = [&seen](Input input) { return sharedForm(seen.features[input]); };
    m_shared[id] = {seen.now.time, seen.now.reported, shared(Input::UnusualOver2), shared(Input::UnusualOver6),
                    shared(Input::FromLongMean)};

    if (seen.clock > m_fleetTime) { // Nearly an exponential decay, over a quarter of a cell.
        const double root = 1 + std::min(secondsBetween(m_fleetTime, seen.clock) * m_cellsPerSecond, 1e6);
        m_fleetWeight /= root * root * root * root;
        m_fleetTime = seen.clock;
    }
    const double weight = 1 / ++m_fleetWeight;
    updateMean(m_fleet[0], static_cast<double>(shared(Input::UnusualOver2)), weight);
    updateMean(m_fleet[1], static_cast<double>(shared(Input::FromShortMean)), weight);
    updateMean(m_fleet[2], static_cast<double>(shared(Input::LastError)), weight);
}

void Surroundings::shareForecast(StationId id, double unusualChange)
{
    m_shared[id].forecast = sharedForm(static_cast<float>(unusualChange));
}

/// It has no branches, since which neighbours count cannot be predicted.
Surroundings::Mean Surroundings::meanOf(std::span<const StationId> ids, const float* weights, StationId id,
                                        double perUnit) const
{
    constexpr float oldestCells = 5;
    const Shared& own = m_shared[id];
    Mean sum;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        const Shared& other = m_shared[ids[i] == noStation ? id : ids[i]];
        const float age = std::abs(static_cast<float>(secondsBetween(other.time, own.time) * m_cellsPerSecond));
        const auto counts =
            static_cast<float>(static_cast<int>(ids[i] != noStation) & static_cast<int>(other.time != Time::min()) &
                               static_cast<int>(age <= oldestCells));
        const float weight = counts * weights[i] / (1 + 2 * age);
        sum.weight += weight;
        sum.level += weight * static_cast<float>(StationFeatures::within((other.value - own.value) * perUnit, 4));
        sum.over2 += weight * other.over2;
        sum.over6 += weight * other.over6;
        sum.fromLongMean += weight * other.fromLongMean;
        sum.forecast += weight * other.forecast;
    }
    const float share = sum.weight > 0 ? 1 / sum.weight : 0;
    return {sum.weight,        sum.level * share,        sum.over2 * share,
            sum.over6 * share, sum.fromLongMean * share, sum.forecast * share};
}

/// They give up their places to stations that report, and get them back with their next reports.
void Surroundings::dropTheSilent(const Neighbours& neighbours, Time clock)
{
    constexpr double silentCells = 48;
    for (const StationId other : neighbours.ids) {
        if (other != noStation && secondsBetween(m_shared[other].time, clock) * m_cellsPerSecond > silentCells) {
            m_map.remove(other);
        }
    }
}

void Surroundings::exchange(StationId id, Observation& seen)
{
    share(id, seen);
    StationFeatures& features = seen.features;
    const double perUnit = 1 / seen.scale;
    for (std::size_t i = 0; i < m_fleet.size(); ++i) {
        features.set(Input::FleetOver2, m_fleet[i], i);
    }
    if (m_neighbours.empty()) {
        return;
    }
    m_neighbours.resize(
        m_shared.size()); // Its length must not decide whose reports are counted, since a seek changes it.
    const auto set = [&features](Input input, float number, std::size_t later) {
        features.set(input, static_cast<double>(number), later);
    };
    if (constexpr std::uint8_t reportsBetweenLooks = 16; ++m_neighbours[id].reports % reportsBetweenLooks == 0) {
        dropTheSilent(m_neighbours[id], seen.clock);
    }
    const Shared& own = m_shared[id];
    const std::span<const StationId> ids = m_neighbours[id].ids;
    if (const Mean near = meanOf(ids.first(nearest), m_neighbours[id].closeness.data(), id, perUnit); near.weight > 0) {
        set(Input::NearOver2, near.over2 - own.over2, 0);
        set(Input::NearLevel, near.level, 0);
    }
    constexpr std::array<float, inEachDirection> alike = {1, 1, 1, 1};
    for (std::size_t direction = 0; direction < directions; ++direction) {
        const std::span there = ids.subspan(nearest + direction * inEachDirection, inEachDirection);
        if (const Mean far = meanOf(there, alike.data(), id, perUnit); far.weight > 0) {
            set(Input::Around, far.level, 4 * direction);
            set(Input::Around, far.over6 - own.over6, 4 * direction + 1);
            set(Input::Around, far.fromLongMean - own.fromLongMean, 4 * direction + 2);
            set(Input::Around, far.forecast, 4 * direction + 3);
        }
    }
}

void Surroundings::prefetchStation(StationId id) const
{
    if (id < m_neighbours.size()) {
        prefetch(m_neighbours[id]);
        m_map.prefetch(id);
    }
    if (id < m_shared.size()) {
        prefetch(m_shared[id]);
    }
}

void Surroundings::prefetchNeighbours(StationId id) const
{
    if (id < m_neighbours.size()) {
        for (const StationId other : m_neighbours[id].ids) {
            __builtin_prefetch(&m_shared[other == noStation ? id : other]);
        }
    }
}

void Surroundings::forget(StationId id)
{
    m_map.remove(id);
    if (id < m_shared.size()) {
        m_shared[id] = {};
    }
    if (id < m_neighbours.size()) {
        m_neighbours[id] = {};
    }
}

void Surroundings::renumber(const std::vector<StationId>& old)
{
    const NewIds newIds(old);
    m_map.renumber(old);
    m_shared = renumbered(std::move(m_shared), old);
    if (!m_neighbours.empty()) {
        m_neighbours = renumbered(std::move(m_neighbours), old);
    }
    for (Neighbours& neighbours : m_neighbours) {
        std::ranges::transform(neighbours.ids, neighbours.ids.begin(), [&](StationId id) { return newIds.of(id); });
    }
}

} // namespace tidemark
