// The functions of EngineCore that take an admitted batch through the index and the later stages.

#include "engine/pipeline/engine_core.h"

#include "engine/pipeline/caught_fault.h"

namespace tidemark {
namespace {

/// Groups have a stage of their own for this, since with many stations the copying is the slowest of all stages.
enum class Keepers : std::uint8_t { WholeFleets, Groups };

void keepReadingsOf(const BatchInFlight& batch, Keepers keepers)
{
    for (const ChannelPart* const part : batch.routed.parts) {
        if (part->channel->isGroup() == (keepers == Keepers::Groups)) {
            part->channel->fleet.keep(part->admitted.batch());
        }
    }
}

} // namespace

std::vector<StageThreads::Stage> EngineCore::laterStages()
{
    // A stage runs one or more passes. The two that few runs need share stages that have little else to do, since a
    // stage of their own would cost every batch a hand-over.
    const auto analysis = [this](auto... passes) {
        return [this, passes...](std::uint64_t number) {
            const BatchInFlight& batch = m_inFlight[number];
            for (ChannelPart* const part : batch.routed.parts) {
                const AppliedBatch applied = part->applied(batch.source->id());
                ((part->channel->analysis.*passes)(applied, part->examination), ...);
            }
        };
    };
    const auto findMedians = [this, passes = analysis(&Analysis::findStationMedians, &Analysis::compareWithNeighbours)](
                                 std::uint64_t number) {
        for (ChannelPart* const part : m_inFlight[number].routed.parts) {
            m_index.separateMedians(part->answer);
        }
        passes(number);
    };
    const auto merge = [this](std::uint64_t number) {
        if (BatchInFlight& batch = m_inFlight[number]; !batch.routed.isPlain) {
            batch.merged.merge(batch.routed);
        }
    };
    return {findMedians,
            analysis(&Analysis::rank),
            analysis(&Analysis::check),
            analysis(&Analysis::watchSilences, &Analysis::observeStations),
            analysis(&Analysis::conclude),
            merge,
            [this](std::uint64_t number) { publish(m_inFlight[number]); },
            [this](std::uint64_t number) { keepReadingsOf(m_inFlight[number], Keepers::Groups); },
            [this](std::uint64_t number) { keepReadingsOf(m_inFlight[number], Keepers::WholeFleets); }};
}

void EngineCore::publish(const BatchInFlight& batch)
{
    const AppliedBatch applied = batch.applied();
    m_output.publish(applied, batch.queued);
    for (const ChannelPart* const part : batch.routed.parts) {
        m_output.list(part->examination.warmUpAlerts);
    }
    if (!m_settings.snapshots) {
        return;
    }
    for (const auto& [step, alert] : applied.findings.alerts) {
        m_output.history().list(alert);
    }
    for (const ChannelPart* const part : batch.routed.parts) {
        m_output.history().applied(historyChannelOf(*part->channel), part->applied(applied.source));
    }
}

bool EngineCore::serveNextSource()
{
    if (failed()) {
        return false;
    }
    while (isAdmittingAhead() && m_admitted == m_indexed) {
        m_aheadThread.rethrowFault();
        m_aheadSignal.wait();
    }
    const bool served = m_admitted > m_indexed || takeFromNextSource();
    if (m_admitted > m_indexed) {
        startAdmittingAhead();
        applyAdmitted();
    }
    while (m_settings.snapshots && m_admitted > m_indexed) {
        applyAdmitted();
    }
    const bool ownsIntake = !isAdmittingAhead();
    if (ownsIntake) {
        releaseFinished();
    }
    if (keyframeIsNear() || (ownsIntake && m_router.wantsRenumbering())) {
        drain();
    }
    if (m_settings.snapshots && served && m_shown.fleet().known() == 0) { // The first snapshot may come late.
        m_shown.update(m_output.history());
    }
    m_output.sampleDistributions(m_index, m_channels);
    return served;
}

/// The recorder is behind. If the engine waited for its word, a keyframe would be late by all batches in flight.
bool EngineCore::keyframeIsNear() const
{
    return m_output.recording().keyframeIsDue() || m_output.recording().keyframeIsNear(m_inFlight.recordedBytes());
}

void EngineCore::primeCaches()
{
    if (!failed() && m_intake.nextReady() == nullptr) {
        m_index.primeCaches();
    }
}

/// Applies the next admitted batch, and any that can be joined to it.
void EngineCore::applyAdmitted()
{
    std::size_t batches = applyJoined();
    if (batches == 0) {
        m_index.apply(m_inFlight[m_indexed].routed);
        batches = 1;
    }
    std::size_t steps = 0;
    for (std::size_t i = 0; i < batches; ++i) {
        BatchInFlight& batch = m_inFlight[m_indexed + i];
        noteIndexed(batch);
        steps += batch.routed.steps();
    }
    handOver(batches, steps);
}

/// Returns how many batches it has applied, which is 0 unless at least two can be joined.
std::size_t EngineCore::applyJoined()
{
    const std::uint64_t end = m_admitted;
    if (!m_joined || end - m_indexed < 2) {
        return 0;
    }
    m_joined->clear();
    for (std::uint64_t number = m_indexed; number < end; ++number) {
        if (const BatchInFlight& batch = m_inFlight[number];
            !batch.routed.isPlain || !m_joined->add(batch.firstPart().admitted, batch.firstPart().answer)) {
            break;
        }
    }
    if (m_joined->parts() < 2) {
        return 0;
    }
    m_index.apply(m_joined->batch(), m_joined->answer());
    m_joined->shareOutAnswer();
    return m_joined->parts();
}

void EngineCore::noteIndexed(BatchInFlight& batch)
{
    if (!m_replayed.shown().present.empty()) {
        fillRecordedOutputs(batch);
    }
    const Instant answered = batch.firstPart().answer.answered;
    m_channels.clocks().advance(answered, m_intake.anyDeaf(), m_intake.takeWaits());
    for (ChannelPart* const part : batch.routed.parts) {
        const Channel& channel = *part->channel;
        channel.analysis.begin(part->examination, batch.source->isLive(), part->admitted.late, batch.othersWaitSince);
        part->examination.places = channel.isGroup() ? std::span<const StepPlace>() : part->places;
        part->examination.sourceReadsDirection = batch.source->readsDirection();
        m_output.indexed(channel.id, part->admitted, answered);
    }
}

void EngineCore::fillRecordedOutputs(BatchInFlight& batch)
{
    const auto rowOf = [&batch](std::size_t i) { return batch.source->recordedOutputs().of(batch.stepsBefore + i); };
    const std::span<const Step> arrived = batch.arrived.first(batch.routed.taken);
    if (batch.routed.isPlain) {
        m_replayed.fill(arrived, batch.firstPart().admitted.steps, rowOf, batch.firstPart().answer.predicted);
        return;
    }
    std::vector<double> rows;
    batch.merged.mergeSteps(batch.routed);
    m_replayed.fill(arrived, batch.merged.steps(), rowOf, rows);
    for (ChannelPart* const part : batch.routed.parts) {
        part->answer.predicted.clear();
    }
    const std::size_t width = m_replayed.shown().present.size();
    for (std::size_t i = 0; i < batch.routed.order.size(); ++i) {
        std::ranges::copy(std::span(rows).subspan(i * width, width),
                          std::back_inserter(batch.routed.order[i].part->answer.predicted));
    }
}

void EngineCore::handOver(std::size_t batches, std::size_t steps)
{
    m_load.add(steps, m_admitted > m_indexed + batches || isAdmittingAhead());
    const bool isAlone = m_indexed == m_laterStages.finished();
    m_indexed += batches;
    if (m_load.isQuiet() && isAlone && !m_laterStages.hasTask()) {
        m_laterStages.runHere(batches);
    } else {
        m_laterStages.start(batches);
    }
}

/// Returns when the fleet has kept all that the index has applied, and no other thread uses it.
void EngineCore::awaitFleet()
{
    stopAdmittingAhead();
    m_laterStages.finish();
    m_laterStages.rethrowFault();
}

void EngineCore::drain()
{
    if (failed()) {
        return;
    }
    stopAdmittingAhead();
    while (m_admitted > m_indexed) {
        applyAdmitted();
    }
    m_aheadThread.rethrowFault();
    m_laterStages.finish();
    releaseFinished();
    if (m_output.recording().keyframeIsDue()) {
        if (const StoreRecorder* const store = m_output.recording().store();
            store != nullptr && store->segmentIsFull()) {
            commitStore();
        }
        m_output.recording().addKeyframeIfDue(m_channels.fleets());
    }
    if (m_router.wantsRenumbering()) {
        renumberFleets();
    }
}

/// After a failure. The batches before the one that has failed still go through, and the others back to their feeds.
void EngineCore::abandonBatches()
{
    stopAdmittingAhead();
    m_laterStages.finish();
    faultIn([this] { releaseFinished(); });
    for (; m_released < m_indexed; ++m_released) {
        for (const Keepers keepers : {Keepers::WholeFleets, Keepers::Groups}) {
            faultIn([&] { keepReadingsOf(m_inFlight[m_released], keepers); });
        }
    }
    for (const auto& source : m_intake.sources()) {
        source->feed().putBack();
    }
}

} // namespace tidemark
