#include "engine/pipeline/engine_core.h"

#include "engine/core/usage_error.h"
#include "engine/pipeline/caught_fault.h"
#include "engine/pipeline/run_description.h"

#include <algorithm>

namespace tidemark {

EngineCore::EngineCore(const EngineSettings& settings, const std::vector<BatchObserver*>& observers,
                       WakeSignal& wakeSignal, const Clock& clock)
    : m_settings(settings), m_observers(observers), m_wakeSignal(wakeSignal), m_clock(clock),
      m_channels(m_settings, clock), m_router(m_channels, m_settings, clock),
      m_aheadThread({[this](std::uint64_t) { admitAhead(); }}, [this] { m_aheadSignal.notify(); }),
      m_laterStages(laterStages(), [this] { m_wakeSignal.notify(); }),
      m_index(
          settings, m_channels, [this] { awaitFleet(); }, clock),
      m_intake(settings.snapshots, clock), m_output(settings, observers, clock)
{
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
        m_error = "the last batches have failed"; // So the store is left as of its last commit.
    }
    for (const auto& source : m_intake.sources()) { // Their receipts ask the output stage, which goes before them.
        source->stop();
    }
    try {
        stopRecording();
        closeStore();
        awaitGpu();
    } catch (const std::exception&) {
        m_output.recording().abandon();
    }
}

// Between batches.

void EngineCore::renumberFleets()
{
    for (Channel* const channel : m_router.takeChannelsToRenumber()) {
        m_channels.rememberExpectedStations(*channel);
        const std::vector<StationId> oldIds = channel->fleet.renumber();
        channel->admission.renumbered(oldIds);
        channel->analysis.renumber(oldIds);
        m_output.renumbered(*channel, oldIds);
        m_index.rebuild(*channel);
    }
    m_intake.forgetFleetIds();
    if (!predictorKey().empty()) { // A replay need not renumber here, but its predictor must follow this one.
        m_output.recording().analysisStateChanged();
    }
}

void EngineCore::announceOfEach(const std::function<std::vector<Alert>(Channel&)>& alertsOf)
{
    for (Channel& channel : m_channels.all()) {
        m_output.announce(alertsOf(channel));
    }
}

void EngineCore::flushAlerts(bool byWallClockToo)
{
    announceOfEach([byWallClockToo](Channel& channel) { return channel.analysis.flush(byWallClockToo); });
}

/// A control step names no station: it is a reset, or a recording's alert, analysis state or names of outputs.
void EngineCore::processControlStep(SourceRunner& source, const Step& step)
{
    source.countApplied(0, step.position);
    if (step.kind == StepKind::Reset) {
        forgetStationsOf(source.id());
        if (AlarmBoard* const board = m_output.alarms();
            board != nullptr && !source.isLive() && m_intake.sources().size() == 1 && !m_store) {
            board->startOver(); // It is a seek, and the alerts before its target come again.
            followOutOfService();
        }
        m_replayed.startOver();
        m_hasHadSeveralSources = false;
        bindPredictorOutputs();
    } else if (const Attachment attachment = source.takeAttachment(); step.kind == StepKind::Alert) {
        processRecordedAlert(source, std::get<Alert>(attachment), step.marks.catchingUp);
    } else if (step.kind == StepKind::OutputNames) {
        m_replayed.setNames(source.id(), std::get<OutputNames>(attachment));
        bindPredictorOutputs();
    } else if (m_intake.sources().size() == 1) { // With other sources, the state describes a different fleet.
        processRecordedState(source, std::get<AnalysisState>(attachment));
    }
    source.feed().release(1);
}

void EngineCore::processRecordedAlert(const SourceRunner& source, const Alert& alert, bool beforeTarget)
{
    // Those that come before any station lie before the keyframe, so the analysis never sees their updates.
    Channel* const channel = m_channels.find({alert.variable, alert.group});
    if (channel != nullptr && !alert.change && (!beforeTarget || channel->fleet.clock()) &&
        channel->analysis.noteRecordedAlert(alert, channel->fleet, source.readsDirection())) {
        return;
    }
    using enum AlarmBoard::Origin;
    const AlarmBoard::Origin origin = source.id() == m_sourceOfRecordedAlarms ? Recording : RecordingWithoutAlarms;
    if (beforeTarget) {
        m_output.list({alert}, origin);
    } else {
        m_output.announce({alert}, origin);
    }
    if (alert.change) {
        followOutOfService();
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
    m_channels.clocks().advance(m_clock.now(), m_intake.anyDeaf(), m_intake.takeWaits());
    if (isDue) {
        if (!failed() && m_index.reloadPredictor()) {
            bindPredictorOutputs();
            analysisSettingsChanged();
        }
        raiseAlertsByWallClock();
        reviewAlarms();
        takeSample();
        commitStore(Commit::IfDue);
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
    const bool listening = anyLive && !m_intake.anyHeldUp();
    const bool hasEnded = failed() || m_intake.allEnded();
    announceOfEach([listening](Channel& channel) { return channel.analysis.tick(listening, channel.fleet); });
    // A storm of alerts ends by the data's clock, which may never move again.
    if (hasEnded) {
        flushAlerts(false);
    } else if (anyLive) {
        announceOfEach([](Channel& channel) {
            return channel.analysis.idle() > shortestStormPeriod ? channel.analysis.releaseHeld()
                                                                 : std::vector<Alert>();
        });
    }
}

void EngineCore::alertOfLostSources()
{
    // A failure that ends the run has a message of its own.
    if (!m_settings.snapshots && (m_store ? m_intake.allEnded() : done())) {
        return;
    }
    const StationChecks* const checks = m_channels.first().analysis.checks();
    if (checks != nullptr ? checks->settings().runs(Check::Silent) : m_settings.snapshots || m_store) {
        const Duration leastQuiet = checks != nullptr ? checks->settings().silent.value_or(Duration()) : Duration();
        m_output.announce(m_lostSources.check(m_intake.statuses(), m_channels.fleetsWithoutGroups(),
                                              m_channels.clocks().common().now(), m_clock.utcNow(), leastQuiet));
    } else {
        m_lostSources = {};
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
    m_output.takeSample(m_shown.fleet());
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
    flushAlerts(true);
    m_settings.prediction = settings;
    // Compiling must not hold up a stream that is running, but the predictor should see a new one from its start.
    configureStages(m_channels.size() == 1 && m_channels.first().fleet.known() == 0 ? Predictor::Start::AtOnceIfItCan
                                                                                    : Predictor::Start::InBackground);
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
    m_channels.configure();
    m_output.history().checksChanged();
    m_index.configure(m_settings.prediction, start);
    bindPredictorOutputs();
}

void EngineCore::decideOnRecordedGroups()
{
    const std::size_t sources = m_intake.sources().size();
    m_hasHadSeveralSources = sources > 1 || (m_hasHadSeveralSources && sources > 0) || m_settings.expectsSeveralSources;
    const std::string groups = groupsKey();
    m_router.setRecordedGroupsHold(!m_hasHadSeveralSources && (groups.empty() || m_channels.wasRecordedWith(groups)));
}

void EngineCore::bindPredictorOutputs()
{
    decideOnRecordedGroups();
    const bool hasPredictor = !m_settings.prediction.predictor.empty();
    const bool isAlone = m_intake.sources().size() == 1 && !m_settings.expectsSeveralSources;
    for (const auto& [id, note] : m_replayed.decide({isAlone, m_settings.expiry, hasPredictor})) {
        m_intake.find(id)->note(note);
    }
    m_ruleWithoutSubject =
        m_channels.setOutputs(hasPredictor ? m_index.predictor().outputs() : m_replayed.shown().present);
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
    m_output.recording().start(path, replace, std::move(settings), m_channels.fleets(),
                               m_output.meter().lastSampleSeconds(), [this] { return saveAnalysis(); });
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
