#include "engine/fleet/fleet.h"

#include "engine/index/pass_limits.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace tidemark {

Fleet::Fleet(FleetState state) : m_clock(state.clock)
{
    for (StationId id = 0; id < state.stations.size(); ++id) {
        if (id >= state.names.size() || m_names.idOf(state.names[id]) != id) {
            throw std::invalid_argument("a saved state needs one name of its own for each station");
        }
        m_stations.emplace_back().state = std::move(state.stations[id]);
        setCount(id, static_cast<std::uint32_t>(m_stations.back().state.readings.size()));
    }
}

FleetState Fleet::save() const
{
    FleetState saved{m_names.all(), {}, m_clock};
    for (const Station& entry : m_stations) {
        saved.stations.push_back(entry.state);
    }
    return saved;
}

FleetState Fleet::saveWithout(SourceId source) const
{
    FleetState kept;
    for (StationId id = 0; id < m_stations.size(); ++id) {
        if (const StationState& state = station(id); state.source != source) {
            kept.names.push_back(m_names[id]);
            kept.stations.push_back(state);
            kept.clock = std::max(kept.clock.value_or(state.lastTime), state.lastTime);
        }
    }
    return kept;
}

std::optional<StationId> Fleet::idOf(std::string_view name, Time time)
{
    const std::optional<StationId> id = m_names.idOf(name);
    if (id == m_stations.size()) {
        m_stations.emplace_back().state = {{}, time, time};
    }
    return id;
}

void Fleet::admit(const UpdateHeader& update, Time time, SourceId source)
{
    StationState& state = m_stations[update.station].state;
    if (time < state.lastTime) { // Another source has taken the station over, at an earlier time.
        state.firstTime = time;
        state.gaps = {};
    } else if (time > state.lastTime) {
        state.gaps.add(toSeconds(elapsed(state.lastTime, time)));
    }
    state.lastTime = time;
    state.source = source;
    setCount(update.station, update.count);
    m_clock = std::max(m_clock.value_or(time), time);
}

void Fleet::setCount(StationId id, std::uint32_t count)
{
    Station& entry = m_stations[id];
    m_holding += static_cast<int>(count > 0) - static_cast<int>(entry.count > 0);
    m_held = m_held - entry.count + count;
    entry.count = count;
    if (count > 0 && (!entry.queuedAt || entry.state.lastTime < *entry.queuedAt)) {
        entry.queuedAt = entry.state.lastTime;
        m_oldest.emplace(entry.state.lastTime, id);
    }
}

std::optional<StationId> Fleet::expire(Duration expiry)
{
    while (!m_oldest.empty() && elapsed(m_oldest.top().first, *m_clock) > expiry) {
        const auto [queuedAt, id] = m_oldest.top();
        m_oldest.pop();
        Station& entry = m_stations[id];
        if (entry.queuedAt != queuedAt) {
            continue;
        }
        entry.queuedAt.reset();
        const bool expired = entry.count > 0 && elapsed(entry.state.lastTime, *m_clock) > expiry;
        setCount(id, expired ? 0 : entry.count);
        if (expired) {
            return id;
        }
    }
    return std::nullopt;
}

void Fleet::keep(const Batch& batch)
{
    ++m_batches;
    for (std::size_t i = batch.updates.size(); i-- > 0;) {
        Station& entry = m_stations[batch.updates[i].station];
        if (std::exchange(entry.keptInBatch, m_batches) == m_batches) {
            continue;
        }
        const std::span<const float> readings = batch.readingsOf(batch.updates[i]);
        std::vector<float>& kept = entry.state.readings;
        kept.assign(readings.begin(), readings.end());
        constexpr std::size_t spareReadings = 4096;
        if (kept.capacity() > 4 * kept.size() + spareReadings) {
            kept.shrink_to_fit();
        }
    }
}

std::vector<float> Fleet::fill(SortedIndex& index) const
{
    std::vector<float> latest(index.quantiles().size(), std::numeric_limits<float>::quiet_NaN());
    std::vector<UpdateHeader> headers;
    std::vector<float> readings;
    Results results;
    for (StationId id = 0; id < m_stations.size(); ++id) {
        const std::vector<float>& own = station(id).readings;
        headers.push_back({id, static_cast<std::uint32_t>(readings.size()), static_cast<std::uint32_t>(own.size())});
        readings.insert(readings.end(), own.begin(), own.end());
        if (readings.size() >= maxPassReadings || id + 1 == m_stations.size()) {
            index.apply({headers, readings}, results);
            std::ranges::copy(results.quantiles(headers.size() - 1), latest.begin());
            headers.clear();
            readings.clear();
        }
    }
    return latest;
}

std::uint32_t Fleet::countStale() const
{
    std::vector<double> gaps;
    for (const Station& entry : m_stations) {
        if (entry.state.gaps.count > 0) {
            gaps.push_back(entry.state.gaps.seconds);
        }
    }
    if (gaps.empty()) {
        return 0;
    }
    const auto median = gaps.begin() + std::ssize(gaps) / 2;
    std::ranges::nth_element(gaps, median);
    return static_cast<std::uint32_t>(std::ranges::count_if(m_stations, [&](const Station& entry) {
        const double usual = entry.state.gaps.count > 0 ? entry.state.gaps.seconds : *median;
        return entry.count > 0 && toSeconds(elapsed(entry.state.lastTime, *m_clock)) > 10 * usual;
    }));
}

} // namespace tidemark
