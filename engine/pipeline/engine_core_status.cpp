// The functions of EngineCore that describe the run: its totals, timings and snapshots.

#include "engine/pipeline/engine_core.h"

#include "engine/core/text.h"
#include "engine/pipeline/run_description.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tidemark {

PredictionStatus EngineCore::prediction() const
{
    PredictionStatus status = predictor();
    addAnalysis(status);
    return status;
}

void EngineCore::addAnalysis(PredictionStatus& status) const
{
    status.forecast = m_analysis.forecast();
    status.alerts = m_output.alertCount();
    if (const StationChecks* const checks = m_analysis.checks()) {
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
    return describeRun(recording.settings(), m_settings, m_index.backend(), m_intake.statuses(),
                       recording.running() ? m_output.meter().originSinceStartOver() : TimingOrigin());
}

TimingRun EngineCore::timings() const
{
    return {"this run", m_index.status().info, runDescription().workload, m_output.history().timings(), {}};
}

/// It leaves out the timings, and the count of stale stations, which takes a walk over the fleet.
Totals EngineCore::totalsOfIntake() const
{
    return {.updates = m_intake.applied(),
            .losses = m_intake.losses(),
            .latency = {},
            .stations = static_cast<std::uint32_t>(m_fleet.known()),
            .stationsHolding = m_fleet.holding(),
            .readingsHeld = m_index.readingsHeld(),
            .clock = m_fleet.clock(),
            .received = m_intake.received(),
            .refused = m_intake.admission().refused()};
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
    Totals totals = totalsOfIntake();
    addTimings(totals);
    totals.staleStations = countStale(m_fleet).count;
    return totals;
}

std::function<SnapshotPointer()> EngineCore::beginSnapshot()
{
    auto snapshot = std::make_shared<Snapshot>();
    snapshot->totals = totalsOfIntake();
    snapshot->expiry = m_settings.expiry;
    snapshot->sources = m_intake.statuses();
    snapshot->recording = m_output.recording().status();
    snapshot->error = m_error;
    snapshot->backend = m_index.status();
    snapshot->prediction = predictor();
    const bool hasChecks = m_settings.prediction.checks;
    return [this, snapshot, notes = m_output.history().beginSnapshot(m_fleet, hasChecks, *snapshot)] {
        addTimings(snapshot->totals);
        addAnalysis(snapshot->prediction);
        m_output.history().finishSnapshot(notes, m_fleet.readings(), m_analysis.checks(), *snapshot);
        return SnapshotPointer(snapshot);
    };
}

} // namespace tidemark
