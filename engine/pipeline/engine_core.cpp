#include "engine_core.h"

#include "cell_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {

using namespace std::chrono_literals;

EngineCore::EngineCore(const EngineSettings& settings, std::vector<BatchObserver*> observers, Doorbell& bell)
    : m_settings(settings), m_observers(std::move(observers)), m_bell(bell), m_backend(openBackend(settings.backend)),
      m_index(m_backend->createIndex(settings.quantiles)), m_history(settings.quantiles.size()),
      m_start(WallClock::now())
{
}

bool EngineCore::step()
{
    bool any = false;
    for (Input& input : m_inputs) {
        any = (m_error.empty() && applyWaiting(input)) || any;
    }
    return any;
}

bool EngineCore::applyWaiting(Input& input)
{
    Feed& feed = input.runner->feed();
    const std::span<const Arrival> arrivals = feed.waiting(std::min(m_settings.batchLimit, m_backend->fullBatch()));
    if (arrivals.empty()) {
        return false;
    }

    m_headers.clear();
    m_steps.clear();
    const Time latestAllowed = input.runner->isLive() ? std::chrono::system_clock::now() + 1h : Time::max();
    std::size_t updates = 0;
    for (const Arrival& arrival : arrivals) {
        const std::optional<StationId> station = accept(input, arrival, latestAllowed);
        if (!station) {
            continue;
        }
        for (std::optional<StationId> silent; m_settings.expiry && (silent = m_fleet.expire(*m_settings.expiry));) {
            m_headers.push_back({*silent, 0, 0});
            m_steps.push_back({false, *m_fleet.clock(), *m_fleet.clock(), {}, {}});
        }
        m_headers.push_back({*station, arrival.header.offset, arrival.header.count});
        m_fleet.admit(m_headers.back(), arrival.time, input.runner->id());
        m_steps.push_back({true, arrival.time, *m_fleet.clock(), arrival.since, arrival.summary});
        ++updates;
    }

    const Batch batch{m_headers, feed.readings()};
    m_index->apply(batch, m_results);
    const Instant answered = WallClock::now();
    m_fleet.keep(batch);
    m_updates += updates;
    input.runner->countApplied(updates);
    publish({m_steps, batch, m_results, answered, m_fleet});
    feed.release(arrivals.size());
    return true;
}

/// The update's station, or nothing if the update is dropped.
std::optional<StationId> EngineCore::accept(Input& input, const Arrival& arrival, Time latestAllowed)
{
    SourceRunner& source = *input.runner;
    const StationId own = arrival.header.station;
    const auto drop = [&](std::string_view cause) {
        source.countDropped([&, name = source.stationName(own)] {
            return fmt::format("the update of {} at {}: {}", inQuotes(name), formatTime(arrival.time), cause);
        });
        return std::nullopt;
    };
    if (arrival.time > latestAllowed) {
        return drop("that is more than an hour ahead of this machine's clock");
    }
    if (own >= input.ids.size()) {
        input.ids.resize(own + 1, maxStations);
    }
    StationId& station = input.ids[own];
    if (station == maxStations) {
        station = m_fleet.idOf(source.stationName(own), arrival.time).value_or(maxStations);
    }
    if (station == maxStations) {
        return drop("the limit on stations is reached");
    }
    if (source.isLive() && arrival.time < m_fleet.station(station).lastTime) {
        return drop("it is older than the station's last");
    }
    return station;
}

void EngineCore::publish(const AppliedBatch& applied)
{
    for (BatchObserver* const observer : m_observers) {
        observer->applied(applied);
    }
    for (const Step& step : applied.steps) {
        if (step.isUpdate) {
            m_recentLatency.add(applied.answered - step.since);
        }
    }
    if (m_settings.snapshots) {
        m_history.add(applied);
    }
}

Instant EngineCore::sample()
{
    const Instant now = WallClock::now();
    if (now < m_nextSample) {
        return m_nextSample;
    }
    m_nextSample = now + 200ms;
    if (m_settings.snapshots && m_error.empty()) {
        m_history.add({toSeconds(now - m_start), m_recentLatency.summary(), m_backend->memoryUse(*m_index)});
        if (now >= m_nextStaleCount) {
            m_stale = m_fleet.countStale();
            // Counting walks the whole fleet, so a large one is counted less often.
            m_nextStaleCount = now + std::min<Duration>((WallClock::now() - now) * 500, 3s);
        }
    }
    m_latency.add(m_recentLatency);
    m_recentLatency.clear();
    m_latencySummary = m_latency.summary();
    return m_nextSample;
}

void EngineCore::fail(const std::string& error)
{
    if (m_error.empty()) {
        m_error = error;
    }
    stopSources();
}

std::vector<EngineCore::Input>::iterator EngineCore::find(SourceId id)
{
    return std::ranges::find(m_inputs, id, [](const Input& input) { return input.runner->id(); });
}

void EngineCore::setSource(SourceId id, SourceSpec spec, std::unique_ptr<Source> source)
{
    const auto old = find(id);
    if (old != m_inputs.end()) {
        retire(*old);
    }
    Input input{std::make_unique<SourceRunner>(id, std::move(spec), std::move(source), *m_backend, m_bell), {}};
    (old != m_inputs.end() ? *old : m_inputs.emplace_back()) = std::move(input);
}

void EngineCore::removeSource(SourceId id)
{
    const auto old = find(id);
    if (old != m_inputs.end()) {
        retire(*old);
        m_inputs.erase(old);
    }
}

/// Stops the source and forgets the stations that it was the last to update. The clock goes back to the others'.
void EngineCore::retire(Input& input)
{
    input.runner->stop();
    m_lossesOfRemoved += input.runner->losses();
    FleetState kept;
    for (StationId id = 0; id < m_fleet.names().size(); ++id) {
        if (const StationState& station = m_fleet.station(id); station.source != input.runner->id()) {
            kept.names.push_back(m_fleet.names()[id]);
            kept.stations.push_back(station);
            kept.clock = std::max(kept.clock.value_or(station.lastTime), station.lastTime);
        }
    }
    if (kept.stations.size() < m_fleet.names().size() && m_error.empty()) {
        restoreState(std::move(kept));
    }
}

void EngineCore::restoreState(FleetState state)
{
    Fleet fleet(std::move(state));
    m_index = m_backend->createIndex(m_settings.quantiles);
    m_history.restore(m_fleet, fleet, fleet.fill(*m_index));
    m_fleet = std::move(fleet);
    m_stale = m_fleet.countStale();
    for (Input& input : m_inputs) {
        input.ids.clear();
    }
    for (BatchObserver* const observer : m_observers) {
        observer->restored(m_fleet);
    }
}

SourceRunner* EngineCore::runner(SourceId id)
{
    const auto found = find(id);
    return found == m_inputs.end() ? nullptr : found->runner.get();
}

void EngineCore::stopSources()
{
    for (Input& input : m_inputs) {
        input.runner->stop();
    }
    for (Input& input : m_inputs) {
        while (m_error.empty() && input.runner->isLive() && applyWaiting(input)) {
        }
        input.runner->feed().clear();
    }
}

bool EngineCore::done() const
{
    return !m_error.empty() ||
           std::ranges::all_of(m_inputs, [](const Input& input) { return input.runner->ended(); }) ||
           std::ranges::any_of(m_inputs, [](const Input& input) { return input.runner->failed(); });
}

std::vector<SourceStatus> EngineCore::sources() const
{
    std::vector<SourceStatus> sources(m_inputs.size());
    std::ranges::transform(m_inputs, sources.begin(), [](const Input& input) { return input.runner->status(); });
    return sources;
}

Totals EngineCore::totalsWithKnownStale() const
{
    Totals totals{.updates = m_updates,
                  .losses = m_lossesOfRemoved,
                  .latency = m_latencySummary,
                  .seconds = toSeconds(WallClock::now() - m_start),
                  .stations = static_cast<std::uint32_t>(m_fleet.names().size()),
                  .stationsHolding = m_fleet.holding(),
                  .staleStations = m_stale,
                  .readingsHeld = m_index->size(),
                  .clock = m_fleet.clock()};
    for (const Input& input : m_inputs) {
        totals.losses += input.runner->losses();
    }
    return totals;
}

Totals EngineCore::totals()
{
    m_stale = m_fleet.countStale();
    LatencyHistogram all;
    all.add(m_latency);
    all.add(m_recentLatency);
    m_latencySummary = all.summary();
    return totalsWithKnownStale();
}

SnapshotPointer EngineCore::snapshot()
{
    auto snapshot = std::make_shared<Snapshot>();
    snapshot->totals = totalsWithKnownStale();
    snapshot->expiry = m_settings.expiry;
    snapshot->sources = sources();
    snapshot->error = m_error;
    m_history.describe(m_fleet, *snapshot);
    return snapshot;
}

} // namespace tidemark
