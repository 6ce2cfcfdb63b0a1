// The functions of EngineCore that describe the run: its totals, timings and snapshots.

#include "engine/pipeline/engine_core.h"

#include "engine/core/text.h"
#include "engine/pipeline/run_description.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unordered_set>

namespace tidemark {
namespace {

/// A station counts once, however many variables it has. It is stale if all its readings are.
void addVariables(const Channels& channels, Totals& totals)
{
    std::unordered_set<std::string_view> known;
    std::unordered_set<std::string_view> holding;
    std::unordered_set<std::string_view> current;
    std::size_t readings = 0;
    for (const Channel* const whole : channels.wholeFleets()) {
        const Fleet& fleet = whole->fleet;
        const StaleStations stale = countStale(fleet);
        for (StationId id = 0; id < fleet.names().size(); ++id) {
            const std::string& name = fleet.names()[id];
            const StationState& station = fleet.station(id);
            if (!fleet.isForgotten(id)) {
                known.insert(name);
            }
            if (fleet.heldBy(id) == 0) {
                continue;
            }
            holding.insert(name);
            if (!isStale(toSeconds(elapsed(station.trustedTime(), *fleet.clock())), stale.usualGapOf(station))) {
                current.insert(name);
            }
        }
        readings += fleet.held();
        totals.clock = std::max(totals.clock, fleet.clock());
    }
    totals.stations = static_cast<std::uint32_t>(known.size());
    totals.stationsHolding = static_cast<std::uint32_t>(holding.size());
    totals.staleStations = static_cast<std::uint32_t>(holding.size() - current.size());
    totals.readingsHeld = static_cast<std::uint32_t>(std::min<std::size_t>(readings, UINT32_MAX));
}

} // namespace

PredictionStatus EngineCore::prediction() const
{
    PredictionStatus status = predictor();
    addAnalysis(m_channels.first(), status);
    status.hasLocations =
        std::ranges::any_of(m_channels.all(), [](const Channel& one) { return one.fleet.hasLocations(); });
    if (m_channels.size() == 1) {
        return status;
    }
    std::unordered_set<std::string_view> flagged;
    for (const Channel& channel : m_channels.all()) {
        const StationChecks* const checks = channel.analysis.checks();
        for (StationId id = 0; checks != nullptr && id < channel.fleet.names().size(); ++id) {
            if (checks->silence().hasHadAlert(id)) {
                flagged.insert(channel.fleet.names()[id]);
            }
        }
    }
    for (const Channel* const whole : m_channels.wholeFleets().subspan(1)) {
        if (const std::optional<ForecastStatus> forecast = whole->analysis.forecast()) {
            status.forecastsOfVariables.emplace_back(whole->name.variable, *forecast);
        }
        if (const std::optional<ForecastStatus> forecast = whole->analysis.stationForecast()) {
            status.stationForecastsOfVariables.emplace_back(whole->name.variable, *forecast);
        }
    }
    if (m_channels.wholeFleets().size() > 1 && m_channels.first().fleet.known() == 0) {
        status.forecast.reset();
        status.stationForecast.reset();
    }
    status.flagged = static_cast<std::uint32_t>(flagged.size());
    return status;
}

void EngineCore::addAnalysis(const Channel& channel, PredictionStatus& status) const
{
    status.forecast = channel.analysis.forecast();
    status.stationForecast = channel.analysis.stationForecast();
    status.alerts = m_output.alertCount();
    if (const StationChecks* const checks = channel.analysis.checks()) {
        status.flagged = checks->silence().flagged();
        status.flaggedNow = checks->silence().flaggedNow();
    }
}

PredictionStatus EngineCore::predictor() const
{
    const PredictorHost& predictor = m_index.predictor();
    PredictionStatus status{.settings = m_settings.prediction,
                            .forecast = std::nullopt,
                            .outputs = predictor.outputs(),
                            .predictorError = predictor.error(),
                            .reloads = predictor.reloads(),
                            .predictorStopped = predictor.stopped(),
                            .running = predictor.running(),
                            .compiling = predictor.compiling(),
                            .work = m_index.work()};
    if (status.predictorError.empty() && !status.outputs.empty() && !m_ruleWithoutSubject.empty()) {
        status.predictorError = fmt::format("the rule {} is on none of the predictor's outputs, which are {}",
                                            inQuotes(m_ruleWithoutSubject), fmt::join(status.outputs, ", "));
    }
    if (const OutputNames& recorded = m_replayed.shown(); !recorded.present.empty()) {
        status.outputs = recorded.present;
        status.recordedOutputs = recorded.all;
    }
    return status;
}

RecordingSettings EngineCore::runDescription() const
{
    const RecorderHost& recording = m_output.recording();
    RecordingSettings described =
        describeRun(recording.settings(), m_settings, m_index.backend(), m_intake.statuses(),
                    recording.running() ? m_output.meter().originSinceStartOver() : TimingOrigin());
    addChannelsTo(described);
    return described;
}

RecordingSettings EngineCore::storeDescription() const
{
    RecordingSettings described = describeRun(m_output.recording().store()->recorder().settings(), m_settings,
                                              m_index.backend(), m_intake.statuses(), {});
    addChannelsTo(described);
    return described;
}

void EngineCore::addChannelsTo(RecordingSettings& described) const
{
    for (const Channel* const whole : m_channels.wholeFleets().subspan(1)) {
        addVariable({whole->name.variable}, described.variables);
    }
    described.hasGroups = described.hasGroups || m_channels.size() > m_channels.wholeFleets().size();
}

TimingRun EngineCore::timings() const
{
    return {"this run", m_index.status().info, runDescription().workload, m_output.history().timings(), {}};
}

/// It leaves out the timings, and the count of stale stations, which takes a walk over the fleet.
Totals EngineCore::totalsOfIntake(const Fleet& fleet) const
{
    return {.updates = m_intake.applied(),
            .losses = m_intake.losses(),
            .latency = {},
            .stations = static_cast<std::uint32_t>(fleet.known()),
            .stationsHolding = fleet.holding(),
            .readingsHeld = static_cast<std::uint32_t>(fleet.held()),
            .clock = fleet.clock(),
            .received = m_intake.received(),
            .refused = m_router.refused()};
}

void EngineCore::addTimings(Totals& totals) const
{
    totals.latency = m_output.meter().latency();
    totals.seconds = m_output.meter().seconds();
    totals.deadline = m_output.meter().deadline();
}

Totals EngineCore::totals()
{
    takeSample();
    const Fleet& first = m_channels.first().fleet;
    Totals totals = totalsOfIntake(first);
    addTimings(totals);
    totals.staleStations = countStale(first).count;
    if (m_channels.wholeFleets().size() > 1) {
        addVariables(m_channels, totals);
    }
    return totals;
}

EngineFigures EngineCore::figures() const
{
    const TimingMeter& meter = m_output.meter();
    const StoreRecorder* const store = m_output.recording().store();
    EngineFigures figures{.totals = totalsOfIntake(m_channels.first().fleet),
                          .latencies = meter.bins(),
                          .latencySumUs = meter.latencySumUs(),
                          .memory = m_output.memoryUse(),
                          .backend = m_index.status(),
                          .sources = m_intake.statuses(),
                          .alerts = m_output.alertCount(),
                          .alarms = m_alarms->counts,
                          .store = store != nullptr ? std::optional(store->status()) : std::nullopt,
                          .error = m_error};
    addTimings(figures.totals);
    for (const Channel& channel : m_channels.all()) {
        if (const Fleet& fleet = channel.fleet; fleet.known() > 0) {
            const StationChecks* const checks = channel.analysis.checks();
            figures.channels.push_back(
                {channel.name, fleet.holding(), fleet.held(),
                 checks != nullptr ? std::optional(checks->silence().flaggedNow()) : std::nullopt});
            figures.totals.clock = std::max(figures.totals.clock, fleet.clock());
        }
    }
    return figures;
}

std::function<SnapshotPointer()> EngineCore::beginSnapshot()
{
    auto snapshot = std::make_shared<Snapshot>();
    m_shown.update(m_output.history());
    snapshot->totals = totalsOfIntake(m_shown.fleet());
    snapshot->expiry = m_settings.expiry;
    snapshot->sources = m_intake.statuses();
    snapshot->recording = m_output.recording().status();
    snapshot->error = m_error;
    snapshot->alarms = m_alarms;
    snapshot->backend = m_index.status();
    snapshot->prediction = predictor();
    const bool hasChecks = m_settings.prediction.checks;
    return [this, shown = m_shown.channel(), snapshot,
            finish = m_shown.beginSnapshot(m_output.history(), hasChecks, *snapshot)] {
        addTimings(snapshot->totals);
        if (shown != nullptr) {
            addAnalysis(*shown, snapshot->prediction);
        }
        finish();
        return SnapshotPointer(snapshot);
    };
}

} // namespace tidemark
