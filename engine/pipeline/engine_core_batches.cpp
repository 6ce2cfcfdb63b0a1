// The functions of EngineCore that take an admitted batch through the index and the later stages.

#include "engine/pipeline/engine_core.h"

#include "engine/pipeline/caught_fault.h"

namespace tidemark {

std::vector<StageThreads::Stage> EngineCore::laterStages()
{
    const auto findMedians = [this](std::uint64_t number) {
        BatchInFlight& batch = m_inFlight[number];
        m_index.separateMedians(batch.answer);
        m_analysis.findStationMedians(batch.applied(), batch.examination);
    };
    const auto analysis = [this](auto pass) {
        return [this, pass](std::uint64_t number) {
            BatchInFlight& batch = m_inFlight[number];
            (m_analysis.*pass)(batch.applied(), batch.examination);
        };
    };
    const auto publish = [this](std::uint64_t number) {
        const BatchInFlight& batch = m_inFlight[number];
        m_output.publish(batch.applied(), batch.queued);
        m_output.list(batch.examination.warmUpAlerts);
    };
    const auto keep = [this](std::uint64_t number) { m_fleet.keep(m_inFlight[number].admitted.batch()); };
    return {findMedians,
            analysis(&Analysis::rank),
            analysis(&Analysis::check),
            analysis(&Analysis::watchSilences),
            analysis(&Analysis::conclude),
            publish,
            keep};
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
    if (keyframeIsNear() || (ownsIntake && m_intake.admission().wantsRenumbering())) {
        drain();
    }
    m_output.sampleDistribution(m_index, m_fleet);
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
        BatchInFlight& batch = m_inFlight[m_indexed];
        m_index.apply(batch.admitted.batch(), batch.answer);
        batches = 1;
    }
    std::size_t steps = 0;
    for (std::size_t i = 0; i < batches; ++i) {
        BatchInFlight& batch = m_inFlight[m_indexed + i];
        noteIndexed(batch);
        steps += batch.admitted.steps.size();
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
        if (BatchInFlight& batch = m_inFlight[number]; !m_joined->add(batch.admitted, batch.answer)) {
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
        const auto rowOf = [&batch](std::size_t i) {
            return batch.source->recordedOutputs().of(batch.stepsBefore + i);
        };
        m_replayed.fill(batch.arrived, batch.admitted, rowOf, batch.answer.predicted);
    }
    m_output.indexed(batch.admitted, batch.answer.answered);
    m_analysis.advanceClock(batch.answer.answered, m_intake.anyDeaf(), m_intake.takeWaits());
    m_analysis.begin(batch.examination, batch.source->isLive(), batch.admitted.late, batch.othersWaitSince);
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
    m_output.recording().addKeyframeIfDue(m_fleet);
    if (m_intake.admission().wantsRenumbering()) {
        renumberFleet();
    }
}

/// After a failure. The batches before the one that has failed still go through, and the others back to their feeds.
void EngineCore::abandonBatches()
{
    stopAdmittingAhead();
    m_laterStages.finish();
    faultIn([this] { releaseFinished(); });
    for (; m_released < m_indexed; ++m_released) {
        faultIn([this] { m_fleet.keep(m_inFlight[m_released].admitted.batch()); });
    }
    for (const auto& source : m_intake.sources()) {
        source->feed().putBack();
    }
}

} // namespace tidemark
