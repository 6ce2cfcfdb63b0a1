// The functions of EngineCore that take a batch through the stages.

#include "engine/pipeline/engine_core.h"

#include "engine/index/pass_limits.h"
#include "engine/pipeline/caught_fault.h"

#include <algorithm>

namespace tidemark {
namespace {

/// For fewer steps, waking another thread takes the engine as long as the later stages do.
constexpr std::size_t fewestToHandOver = 16;
/// A batch that is admitted early misses the updates that come meanwhile. Only a backlog is worth that.
constexpr std::size_t fewestToAdmitEarly = maxPassUpdates / 2;

/// Views of sliding windows take no room in a feed, but a recording copies each of them.
std::span<const Step> asManyAsAFeedHolds(std::span<const Step> steps)
{
    std::size_t count = 0;
    for (std::size_t readings = 0; count < steps.size() && readings < Feed::usualCapacity; ++count) {
        readings += steps[count].header.count;
    }
    return steps.first(count);
}

std::uint64_t bytesToRecord(const Batch& batch)
{
    std::uint64_t readings = 0;
    for (const UpdateHeader& update : batch.updates) {
        readings += update.count;
    }
    return batch.updates.size() * sizeof(RecordedStep) + readings * bytesPerReading(batch.readings.width());
}

} // namespace

std::vector<StageThreads::Stage> EngineCore::laterStages()
{
    const auto forBatches = [this](auto stage) {
        return [this, stage](std::uint64_t number) {
            if (BatchInFlight& batch = m_inFlight[number]; !batch.task) {
                stage(batch);
            }
        };
    };
    const auto rank = [this](BatchInFlight& batch) {
        m_index.separateMedians(batch.answer);
        m_analysis.findStationMedians(batch.applied(), batch.examination);
        m_analysis.rank(batch.applied(), batch.examination);
    };
    const auto check = [this](BatchInFlight& batch) { m_analysis.check(batch.applied(), batch.examination); };
    const auto conclude = [this](BatchInFlight& batch) { m_analysis.conclude(batch.applied(), batch.examination); };
    const auto publish = [this](std::uint64_t number) {
        if (const BatchInFlight& batch = m_inFlight[number]; batch.task) {
            batch.task();
        } else {
            m_output.publish(batch.applied(), batch.queued);
            m_output.list(batch.examination.warmUpAlerts);
        }
    };
    return {forBatches(rank), forBatches(check), forBatches(conclude), publish};
}

void EngineCore::runInLastStage(std::function<void()> task)
{
    m_inFlight.add().task = std::move(task);
    m_indexed = ++m_admitted;
    m_laterStages.start();
}

bool EngineCore::serveNextSource()
{
    if (failed()) {
        return false;
    }
    const bool served = m_admitted > m_indexed || takeFromNextSource();
    if (m_admitted > m_indexed) {
        applyAdmitted(chooseEarly());
    } else {
        releaseFinished();
    }
    // The recorder is behind. If the engine waited for its word, a keyframe would be late by all batches in flight.
    if (m_output.recording().keyframeIsDue() || m_output.recording().keyframeIsNear(m_inFlight.recordedBytes()) ||
        m_intake.admission().wantsRenumbering()) {
        drain();
    }
    m_output.sampleDistribution(m_index, m_fleet);
    return served;
}

/// Admits a batch, or processes a control step. Returns false if no source has steps waiting.
bool EngineCore::takeFromNextSource()
{
    SourceRunner* const source = m_intake.nextReady();
    if (source == nullptr) {
        return false;
    }
    m_intake.passTurn(*source);
    const Step& first = source->feed().waiting(1).front();
    if (!canOverlap(first)) {
        drain();
    }
    if (!namesAStation(first.kind)) {
        processControlStep(*source, first);
        return true;
    }
    followWarmUp(first.kind);
    chooseBatch(*source);
    admitChosen();
    noteAdmitted();
    return true;
}

/// Control steps change what the later stages use, and so does the start or the end of a warm-up.
bool EngineCore::canOverlap(const Step& first) const
{
    return namesAStation(first.kind) && first.kind != StepKind::WarmUp && !m_output.recording().warmingUp();
}

/// A warm-up of the only source is left out of the recording.
void EngineCore::followWarmUp(StepKind first)
{
    if (first == StepKind::Update || m_intake.sources().size() > 1) {
        m_output.recording().endWarmUp(m_fleet);
    } else if (first == StepKind::WarmUp) {
        m_output.recording().startWarmUp();
    }
}

void EngineCore::chooseBatch(SourceRunner& source)
{
    while (m_inFlight.isFull()) {
        m_laterStages.waitUntilFinished(m_released + 1);
        releaseFinished();
    }
    BatchInFlight& batch = m_inFlight.add();
    batch.arrived = m_intake.waiting(source, std::min(m_settings.batchLimit, m_index.backend().fullBatch()));
    if (source.feed().windows() != nullptr && m_output.recording().isRecording()) {
        batch.arrived = asManyAsAFeedHolds(batch.arrived);
    }
    batch.source = &source;
    batch.stepsBefore = source.feed().taken();
    batch.queued = source.feed().untaken();
}

/// A batch ends before a control step, and never mixes updates with a warm-up.
void EngineCore::admitChosen()
{
    BatchInFlight& batch = m_inFlight[m_admitted];
    const bool warmsUp = m_output.recording().warmingUp() || batch.arrived.front().kind == StepKind::WarmUp;
    const auto endsBatch = [other = warmsUp ? StepKind::Update : StepKind::WarmUp](const Step& step) {
        return step.kind == other || !namesAStation(step.kind);
    };
    batch.arrived = {batch.arrived.begin(), std::ranges::find_if(batch.arrived, endsBatch)};
    if (m_settings.snapshots) {
        batch.arrived = m_output.history().untilNextSample(batch.arrived);
    }
    const Batch unapplied = m_admitted > m_indexed ? m_inFlight[m_indexed].admitted.batch() : Batch();
    m_intake.admit(*batch.source, batch.arrived, m_settings.expiry, unapplied, batch.admitted);
    m_index.schedule(batch.admitted, batch.answer);
    batch.recordedBytes = m_output.recording().isRecording() ? bytesToRecord(batch.admitted.batch()) : 0;
}

void EngineCore::noteAdmitted()
{
    const BatchInFlight& batch = m_inFlight[m_admitted++];
    batch.source->feed().take(batch.admitted.taken);
}

/// Returns whether it has chosen a batch to be admitted while the index has the one before. A window samples the index
/// between batches, so there the fleet is never ahead of it.
bool EngineCore::chooseEarly()
{
    SourceRunner* const source = m_settings.snapshots ? nullptr : m_intake.nextReady();
    if (source == nullptr || std::min(source->feed().untaken(), m_settings.batchLimit) < fewestToAdmitEarly ||
        !canOverlap(source->feed().waiting(1).front()) || m_intake.admission().wantsRenumbering()) {
        return false;
    }
    m_intake.passTurn(*source);
    chooseBatch(*source);
    return true;
}

/// Another thread runs it while the engine thread is in the index, and has the fleet and the intake to itself.
void EngineCore::workBesideIndex()
{
    releaseFinished();
    if (m_admitsNext) {
        admitChosen();
    }
}

void EngineCore::applyAdmitted(bool admitsNext)
{
    BatchInFlight& batch = m_inFlight[m_indexed];
    const bool isSmall = !admitsNext && batch.admitted.steps.size() < fewestToHandOver;
    const bool hasHelp = admitsNext || (!isSmall && m_laterStages.finished() > m_released);
    m_admitsNext = admitsNext;
    if (hasHelp) {
        m_besideIndex.start();
    }
    m_index.apply(batch.admitted, batch.answer);
    if (!m_replayed.shown().present.empty()) {
        const auto rowOf = [&batch](std::size_t i) {
            return batch.source->recordedOutputs().of(batch.stepsBefore + i);
        };
        m_replayed.fill(batch.arrived, batch.admitted, rowOf, batch.answer.predicted);
    }
    if (hasHelp) {
        m_besideIndex.finish();
    }
    m_fleet.borrow(batch.admitted.batch()); // Not before the index has it: a failed index is rebuilt from the fleet.
    m_output.indexed(batch.admitted.steps, batch.answer.answered);
    m_analysis.advanceClock(batch.answer.answered, m_intake.anyDeaf());
    m_analysis.begin(batch.examination, batch.source->isLive(), batch.admitted.heard);
    handOver(isSmall);
    if (hasHelp) {
        m_besideIndex.rethrowFault();
    }
    if (admitsNext) {
        noteAdmitted();
    }
}

void EngineCore::handOver(bool isSmall)
{
    const bool isAlone = m_indexed++ == m_laterStages.finished();
    if (isSmall && isAlone) {
        m_laterStages.runHere();
    } else {
        m_laterStages.start();
    }
    if (isSmall) {
        releaseFinished();
    }
}

/// Gives the room of the batches that are through all stages back to their sources. Throws what a stage has thrown.
void EngineCore::releaseFinished()
{
    if (m_released == m_indexed) {
        return;
    }
    for (const std::uint64_t finished = m_laterStages.finished(); m_released < finished; ++m_released) {
        if (const BatchInFlight& batch = m_inFlight[m_released]; !batch.task) {
            m_fleet.keep(batch.admitted.batch());
            m_intake.release(*batch.source, batch.arrived, batch.admitted, batch.answer.started);
        }
        m_inFlight.removeOldest();
    }
    m_laterStages.rethrowFault();
}

void EngineCore::drain()
{
    if (failed()) {
        return;
    }
    if (m_admitted > m_indexed) {
        applyAdmitted(false);
    }
    if (m_indexed > m_released) {
        m_laterStages.finish();
        releaseFinished();
    }
    m_output.recording().addKeyframeIfDue(m_fleet);
    if (m_intake.admission().wantsRenumbering()) {
        renumberFleet();
    }
}

/// After a failure. The batches before the one that has failed still go through, and the others back to their feeds.
void EngineCore::abandonBatches()
{
    m_besideIndex.finish();
    m_laterStages.finish();
    faultIn([this] { releaseFinished(); });
    for (; m_released < m_indexed; ++m_released) {
        if (const BatchInFlight& batch = m_inFlight[m_released]; !batch.task) {
            faultIn([&] { m_fleet.keep(batch.admitted.batch()); });
        }
    }
    m_fleet.dropBorrowed();
    for (const auto& source : m_intake.sources()) {
        source->feed().putBack();
    }
}

} // namespace tidemark
