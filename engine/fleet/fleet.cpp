#include "engine/fleet/fleet.h"

#include "engine/index/pass_limits.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace tidemark {

bool FleetShape::fits(std::size_t stations) const
{
    if (ids.empty()) {
        return idCount == 0;
    }
    return ids.size() == stations && ids.back() < idCount && idCount <= maxStations &&
           std::ranges::adjacent_find(ids, std::greater_equal()) == ids.end();
}

Fleet::Fleet(FleetState state, const FleetShape& shape) : m_clock(state.clock)
{
    for (StationId id = 0; id < state.stations.size(); ++id) {
        if (id >= state.names.size() || m_names.find(state.names[id])) {
            throw std::invalid_argument("a saved state needs one name of its own for each station");
        }
        SavedStation& saved = state.stations[id];
        saved.readings.narrowIfTheyFit();
        skipIdsBefore(shape.ids.empty() ? id : shape.ids[id]);
        m_stations.emplace_back().state = saved.state;
        m_hasLocations = m_hasLocations || saved.state.location;
        const StationId added = m_names.admit(state.names[id]);
        setCount(added, static_cast<std::uint32_t>(saved.readings.size()));
        m_readings.set(added, std::move(saved.readings));
    }
    skipIdsBefore(shape.idCount);
    m_readings.widenTo(shape.width);
    m_width = m_readings.width();
}

void Fleet::skipIdsBefore(StationId id)
{
    for (; m_stations.size() < id; ++m_forgotten) {
        m_stations.emplace_back().forgotten = true;
        m_names.skipId();
    }
}

FleetShape Fleet::shape() const
{
    FleetShape shape{{}, 0, m_width};
    if (m_forgotten > 0 && known() > 0) {
        for (; shape.idCount < m_stations.size(); ++shape.idCount) {
            if (!isForgotten(shape.idCount)) {
                shape.ids.push_back(shape.idCount);
            }
        }
    }
    return shape;
}

FleetState Fleet::save() const
{
    FleetState saved{{}, {}, m_clock};
    for (StationId id = 0; id < m_stations.size(); ++id) {
        if (!isForgotten(id)) {
            saved.names.push_back(m_names[id]);
            saved.stations.push_back(saveStation(id));
        }
    }
    return saved;
}

FleetState Fleet::saveWithout(SourceId source) const
{
    FleetState kept;
    for (StationId id = 0; id < m_stations.size(); ++id) {
        if (const StationState& state = station(id); state.source != source && !isForgotten(id)) {
            kept.names.push_back(m_names[id]);
            kept.stations.push_back(saveStation(id));
            kept.clock = std::max(kept.clock.value_or(Time::min()), state.trustedTime());
        }
    }
    return kept;
}

std::optional<StationId> Fleet::idOf(std::string_view name, Time time)
{
    if (m_stations.size() == maxStations) {
        return m_names.find(name);
    }
    const StationId id = m_names.admit(name);
    if (id == m_stations.size()) {
        m_stations.emplace_back().state = {time, time};
    }
    return id;
}

void Fleet::admit(const Step& step, SourceId source)
{
    StationState& state = m_stations[step.header.station].state;
    const Time last = state.trustedTime();
    const Time time = step.trustedTime();
    if (time < last) { // Another source has taken the station over, at an earlier time.
        state.firstTime = time;
        state.gaps = {};
    } else if (time > last) {
        state.gaps.add(toSeconds(elapsed(last, time)));
    }
    state.lastTime = step.time;
    state.correctedTime = step.correctedTime;
    state.live = step.marks.live;
    state.source = source;
    if (step.hasLocation) {
        state.location = step.location;
        m_hasLocations = true;
    }
    m_width = step.isWide && step.header.count > 0 ? Width::Wide : m_width;
    setCount(step.header.station, step.header.count);
    advanceClock(time);
}

void Fleet::setClockBack(Time time)
{
    m_clock = time;
    for (StationId id = 0; id < m_stations.size(); ++id) {
        if (StationState& state = m_stations[id].state; state.trustedTime() > time) {
            state.correctedTime = state.firstTime = time;
            state.gaps = {};
            setCount(id, heldBy(id));
        }
    }
}

void Fleet::setCount(StationId id, std::uint32_t count)
{
    Station& entry = m_stations[id];
    m_holding += static_cast<int>(count > 0) - static_cast<int>(entry.count > 0);
    m_held = m_held - entry.count + count;
    entry.count = count;
    (count > 0 ? m_toExpire : m_toForget).add(id, entry.state.trustedTime());
    setSteppedBack(entry, entry.state.trustedTime() > entry.state.lastTime);
}

void Fleet::setSteppedBack(Station& entry, bool steppedBack)
{
    m_steppedBack += steppedBack ? 1 : 0;
    m_steppedBack -= std::exchange(entry.steppedBack, steppedBack) ? 1 : 0;
}

std::optional<StationId> Fleet::expire(Duration expiry)
{
    const std::optional<StationId> id =
        m_toExpire.take([&](Time time) { return elapsed(time, *m_clock) > expiry; },
                        [this](StationId each) {
                            return heldBy(each) > 0 ? std::optional(station(each).trustedTime()) : std::nullopt;
                        });
    if (id) {
        setCount(*id, 0);
    }
    return id;
}

std::optional<StationId> Fleet::takeLongestExpired(StationId spared)
{
    const std::optional<StationId> id =
        m_toForget.take([](Time) { return true; },
                        [&](StationId each) {
                            const bool candidate = heldBy(each) == 0 && !isForgotten(each) && each != spared;
                            return candidate ? std::optional(station(each).trustedTime()) : std::nullopt;
                        });
    if (spared != noStation && heldBy(spared) == 0) {
        m_toForget.add(spared, station(spared).trustedTime());
    }
    return id;
}

void Fleet::forget(StationId id)
{
    if (heldBy(id) > 0) { // A recording can name a station that another source has updated.
        setCount(id, 0);
    }
    setSteppedBack(m_stations[id], false);
    m_stations[id].forgotten = true;
    m_names.forget(id);
    ++m_forgotten;
}

std::vector<StationId> Fleet::renumber()
{
    std::vector<StationId> oldIds;
    for (StationId id = 0; id < m_stations.size(); ++id) {
        if (!isForgotten(id)) {
            oldIds.push_back(id);
        }
    }
    m_names.renumber(oldIds);
    m_readings.renumber(oldIds);
    std::erase_if(m_stations, [](const Station& entry) { return entry.forgotten; });
    m_forgotten = 0;
    m_toExpire = {};
    m_toForget = {};
    for (StationId id = 0; id < m_stations.size(); ++id) {
        setCount(id, heldBy(id));
    }
    return oldIds;
}

ReadingBuffer Fleet::fill(SortedIndex& index) const
{
    return fill(index.quantiles().size(),
                [&index](const Batch& batch, Results& results) { index.apply(batch, results); });
}

ReadingBuffer Fleet::fill(std::size_t quantiles, const std::function<void(const Batch&, Results&)>& apply) const
{
    ReadingBuffer latest(std::vector(quantiles, std::numeric_limits<float>::quiet_NaN()));
    std::vector<UpdateHeader> headers;
    ReadingBuffer readings;
    readings.resize(0, m_readings.width());
    Results results;
    for (StationId id = 0; id < m_stations.size(); ++id) {
        const Readings own = m_readings.of(id);
        headers.push_back({id, static_cast<std::uint32_t>(readings.size()), static_cast<std::uint32_t>(own.size())});
        readings.append(own);
        if (readings.size() >= maxPassReadings || id + 1 == m_stations.size()) {
            apply({headers, readings}, results);
            latest.assign(results.quantiles(headers.size() - 1));
            headers.clear();
            readings.resize(0, m_readings.width());
        }
    }
    return latest;
}

} // namespace tidemark
