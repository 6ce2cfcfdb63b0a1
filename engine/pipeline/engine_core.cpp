#include "engine/pipeline/engine_core.h"

#include "engine/core/usage_error.h"
#include "engine/pipeline/caught_fault.h"
#include "engine/pipeline/run_description.h"

#include <algorithm>

namespace tidemark {

EngineCore::EngineCore(const EngineSettings& settings, const std::vector<BatchObserver*>& observers,
                       WakeSignal& wakeSignal, const Clock& clock)
    : m_settings(settings), m_observers(observers), m_wakeSignal(wakeSignal), m_clock(clock),
      m_aheadThread({[this](std::uint64_t) { admitAhead(); }}, [this] { m_aheadSignal.notify(); }),
      m_laterStages(laterStages(), [this] { m_wakeSignal.notify(); }),
      m_index(
          settings, m_fleet, [this] { awaitFleet(); }, clock),
      m_intake(m_fleet, MemoryCap(settings.memoryBytes, settings.snapshots), settings.snapshots, clock),
      m_analysis(settings.quantiles), m_output(settings, observers, clock)
{
    settings.prediction.validate(settings.quantiles, settings.recordedOutputs);
    if (settings.snapshots) { // A window shows a predictor's error, and waits for the user to mend the file.
        configureStages(Predictor::Start::AtOnceIfItCan);
        return;
    }
    configureStages(Predictor::Start::AtOnce);
    if (!m_ruleWithoutSubject.empty() && !settings.prediction.predictor.empty()) {
        throw UsageError(prediction().predictorError);
    }
}

EngineCore::~EngineCore()
{
    if (faultIn([this] { drain(); })) {
        abandonBatches();
    }
    try {
        stopRecording();
        awaitGpu();
    } catch (const std::exception&) {
        m_output.recording().abandon();
    }
}

// Between batches.

void EngineCore::renumberFleet()
{
    const std::vector<StationId> oldIds = m_fleet.renumber();
    m_intake.fleetRenumbered(oldIds);
    m_analysis.renumber(oldIds);
    m_output.renumbered(m_fleet, oldIds);
    m_index.rebuild();
    if (!predictorKey().empty()) { // A replay need not renumber here, but its predictor must follow this one.
        m_output.recording().analysisStateChanged();
    }
}

/// A control step names no station: it is a reset, or a recording's alert, analysis state or names of outputs.
void EngineCore::processControlStep(SourceRunner& source, const Step& step)
{
    source.countApplied(0, step.position);
    if (step.kind == StepKind::Reset) {
        forgetStationsOf(source.id());
        m_replayed.startOver();
        bindPredictorOutputs();
    } else if (const Attachment attachment = source.takeAttachment(); step.kind == StepKind::Alert) {
        processRecordedAlert(std::get<Alert>(attachment), step.marks.catchingUp);
    } else if (step.kind == StepKind::OutputNames) {
        m_replayed.setNames(source.id(), std::get<OutputNames>(attachment));
        bindPredictorOutputs();
    } else if (m_intake.sources().size() == 1) { // With other sources, the state describes a different fleet.
        processRecordedState(source, std::get<AnalysisState>(attachment));
    }
    source.feed().release(1);
}

void EngineCore::processRecordedAlert(const Alert& alert, bool beforeTarget)
{
    // Those that come before any station lie before the keyframe, so the analysis never sees their updates.
    if ((!beforeTarget || m_fleet.clock()) && m_analysis.noteRecordedAlert(alert, m_fleet)) {
        return;
    }
    if (beforeTarget) {
        m_output.list({alert});
    } else {
        m_output.announce({alert});
    }
}

// Work by the wall clock.

Instant EngineCore::tick()
{
    const bool isDue = m_clock.now() >= nextTick();
    if (isDue) {
        if (!failed() && m_output.keepsSamples()) { // The later stages work on meanwhile, which shortens the wait.
            m_output.setMemoryUse(m_index.measureMemory());
        }
        drain();
    }
    m_analysis.advanceClock(m_clock.now(), m_intake.anyDeaf(), m_intake.takeWaits());
    if (isDue) {
        if (!failed() && m_index.reloadPredictor()) {
            bindPredictorOutputs();
            analysisSettingsChanged();
        }
        raiseAlertsByWallClock();
        takeSample();
    }
    return nextTick();
}

/// A tick empties the stages, which costs a backlog some milliseconds. So there it comes less often, unless the timing
/// samples are kept.
Instant EngineCore::nextTick() const
{
    constexpr std::chrono::milliseconds delayInABacklog{800};
    const bool isDelayed = m_load.isBacklog() && m_indexed > m_laterStages.finished() && !m_output.keepsSamples();
    return m_output.meter().nextSampleDue() + (isDelayed ? delayInABacklog : Duration());
}

void EngineCore::raiseAlertsByWallClock()
{
    const bool anyLive = m_intake.anyLive();
    alertOfLostSources();
    m_output.announce(m_analysis.tick(anyLive && !m_intake.anyHeldUp(), m_fleet));
    // A storm of alerts ends by the data's clock, which may never move again.
    if (failed() || m_intake.allEnded()) {
        m_output.announce(m_analysis.flush(false));
    } else if (anyLive && m_analysis.idle() > shortestStormPeriod) {
        m_output.announce(m_analysis.releaseHeld());
    }
}

void EngineCore::alertOfLostSources()
{
    if (!m_settings.snapshots && done()) { // Without a window, a failure ends the run with a message of its own.
        return;
    }
    const StationChecks* const checks = m_analysis.checks();
    if (checks != nullptr ? checks->settings().runs(Check::Silent) : m_settings.snapshots) {
        const Duration leastQuiet = checks != nullptr ? checks->settings().silent.value_or(Duration()) : Duration();
        m_output.announce(m_lostSources.check(m_intake.statuses(), m_fleet, m_analysis.listeningTime(),
                                              m_clock.utcNow(), leastQuiet));
    }
}

void EngineCore::takeSample()
{
    TimingMeter& meter = m_output.meter();
    meter.describeSample(originOf(meter.sourcesInSample(), m_intake.statuses(), m_settings, m_index.backend()),
                         m_index.backend().info());
    if (m_output.recording().running()) {
        m_output.recording().setSettings(runDescription());
    }
    m_output.takeSample(m_fleet);
}

// Settings.

void EngineCore::setExpiry(std::optional<Duration> expiry)
{
    m_expiryIsPresets = false;
    applyExpiry(expiry);
}

void EngineCore::applyExpiry(std::optional<Duration> expiry)
{
    m_settings.expiry = expiry;
    bindPredictorOutputs();
    analysisSettingsChanged();
}

void EngineCore::setPrediction(const PredictionSettings& settings)
{
    m_output.announce(m_analysis.flush(true));
    m_settings.prediction = settings;
    // Compiling must not hold up a stream that is running, but the predictor should see a new one from its start.
    configureStages(m_fleet.known() == 0 ? Predictor::Start::AtOnceIfItCan : Predictor::Start::InBackground);
    analysisSettingsChanged();
}

void EngineCore::recompilePredictor()
{
    if (!m_index.recompilePredictor()) {
        setPrediction(m_settings.prediction);
    }
}

void EngineCore::configureStages(Predictor::Start start)
{
    m_analysis.configure(m_settings.prediction, m_fleet);
    m_output.history().checksChanged();
    m_index.configure(m_settings.prediction, start);
    bindPredictorOutputs();
}

void EngineCore::bindPredictorOutputs()
{
    const bool hasPredictor = !m_settings.prediction.predictor.empty();
    const bool isAlone = m_intake.sources().size() == 1 && !m_settings.expectsSeveralSources;
    for (const auto& [id, note] : m_replayed.decide({isAlone, m_settings.expiry, hasPredictor})) {
        m_intake.find(id)->note(note);
    }
    m_ruleWithoutSubject =
        m_analysis.setOutputs(hasPredictor ? m_index.predictor().outputs() : m_replayed.shown().present);
    m_intake.setKeepsIds(hasPredictor);
}

/// The keys of the analysis state include the settings, so they have changed too.
void EngineCore::analysisSettingsChanged()
{
    for (const auto& source : m_intake.sources()) {
        source->setStateKeys(stateKeys());
        source->setExpiry(m_settings.expiry);
    }
    m_output.recording().analysisStateChanged();
}

// Recording.

void EngineCore::startRecording(const std::string& path, bool replace)
{
    if (failed()) {
        throw std::runtime_error("cannot record, because the engine has stopped");
    }
    stopRecording();
    m_output.setMemoryUse(m_index.measureMemory());
    takeSample();
    RecordingSettings settings = runDescription();
    settings.started = m_clock.utcNow();
    m_output.recording().start(path, replace, std::move(settings), m_fleet, m_output.meter().lastSampleSeconds(),
                               [this] { return saveAnalysis(); });
    m_output.meter().startOverWithShortSamples();
}

void EngineCore::stopRecording()
{
    if (m_output.recording().running()) {
        takeSample();
        m_output.recording().stop();
    }
}

// Failure.

void EngineCore::fail(const std::string& error)
{
    if (!failed()) {
        abandonBatches();
        m_error = error;
    }
    stopSources();
}

void EngineCore::awaitGpu()
{
    if (!failed()) {
        m_index.awaitGpu();
    }
}

} // namespace tidemark
