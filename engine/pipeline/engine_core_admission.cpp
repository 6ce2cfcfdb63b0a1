// The functions of EngineCore that admit batches, and give their room back when they are through all stages.
//
// The intake and the fleet's stations belong to one thread at a time. That is the engine thread, except while
// isAdmittingAhead(): another thread then admits a backlog, so that the index need not wait between its batches.

#include "engine/pipeline/engine_core.h"

#include <algorithm>

namespace tidemark {
namespace {

/// These count the batch that the index has. A GPU needs several, so that a short batch does not leave it waiting for
/// the admission of a long one. On the CPU, admission takes a small share of the time.
constexpr std::size_t mostAheadOfAGpu = 5;
constexpr std::size_t mostAheadOfTheCpu = 2;

/// Views of sliding windows take no room in a feed, but a recording copies each of them.
std::span<const Step> asManyAsAFeedHolds(std::span<const Step> steps)
{
    std::size_t count = 0;
    for (std::size_t readings = 0; count < steps.size() && readings < Feed::usualCapacity; ++count) {
        readings += steps[count].header.count;
    }
    return steps.first(count);
}

/// A group's readings are recorded with the whole fleet's.
std::uint64_t bytesToRecord(const RoutedBatch& batch)
{
    std::uint64_t bytes = batch.steps() * sizeof(RecordedStep);
    for (const ChannelPart* const part : batch.parts) {
        const AdmittedBatch& admitted = part->admitted;
        bytes +=
            part->channel->isGroup() ? 0 : readingsIn(admitted.headers) * bytesPerReading(admitted.readings.width());
    }
    return bytes;
}

} // namespace

/// Admits a batch, or processes a control step. Returns false if no source has steps waiting.
bool EngineCore::takeFromNextSource()
{
    SourceRunner* const source = m_intake.nextReady();
    if (source == nullptr) {
        return false;
    }
    m_intake.passTurn(*source);
    if (isUnconfirmed(*source)) {
        confirm(*source);
    }
    const Step& first = source->feed().waiting(1).front();
    if (!canOverlap(first) || m_router.wantsRenumbering()) {
        drain();
    }
    if (!namesAStation(first.kind)) {
        processControlStep(*source, first);
        return true;
    }
    followWarmUp(first.kind);
    while (m_inFlight.isFull()) {
        m_laterStages.waitUntilFinished(m_released + 1);
        releaseFinished();
    }
    admitFrom(*source, batchLimit());
    admitOtherSmallBatches();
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
        if (m_output.recording().warmingUp()) {
            m_output.recording().endWarmUp(m_channels.fleets());
        }
    } else if (first == StepKind::WarmUp) {
        collectBookmarks();
        m_output.recording().startWarmUp();
    }
}

/// A batch ends before a control step, and never mixes updates with a warm-up.
void EngineCore::admitFrom(SourceRunner& source, std::size_t limit)
{
    const bool records = m_output.recording().isRecording();
    std::span<const Step> arrived = m_intake.waiting(source, limit);
    if (source.feed().windows() != nullptr && records) {
        arrived = asManyAsAFeedHolds(arrived);
    }
    const bool warmsUp = m_output.recording().warmingUp() || arrived.front().kind == StepKind::WarmUp;
    const auto endsBatch = [other = warmsUp ? StepKind::Update : StepKind::WarmUp](const Step& step) {
        return step.kind == other || !namesAStation(step.kind);
    };
    if (warmsUp || !source.feed().onlyUpdatesWait()) { // The steps are not in the cache yet, so the search is slow.
        arrived = {arrived.begin(), std::ranges::find_if(arrived, endsBatch)};
    }

    BatchInFlight& batch = m_inFlight.add();
    batch.source = &source;
    batch.arrived = m_settings.snapshots ? m_output.history().untilNextSample(arrived) : arrived;
    batch.stepsBefore = source.feed().taken();
    batch.queued = source.feed().untaken();
    batch.othersWaitSince = m_intake.oldestWaitingBeside(source);
    m_router.admit(
        source, batch.arrived, m_intake.anyLive(),
        [this](const Fleet& fleet, StationId id) { return findReadingsInFlight(fleet, id); }, batch.routed);
    m_index.schedule(batch.routed);
    batch.recordedBytes = records ? bytesToRecord(batch.routed) : 0;
    m_inFlight.countNewest();
    source.feed().take(batch.routed.taken);
    ++m_admitted;
}

/// For a batch of silent steps that no source has sent. It counts as the first source's.
void EngineCore::applyOwnBatch(const std::function<void(SourceRunner&, RoutedBatch&)>& admit)
{
    SourceRunner& source = *m_intake.sources().front();
    BatchInFlight& batch = m_inFlight.add();
    batch.source = &source;
    batch.arrived = {};
    batch.stepsBefore = source.feed().taken();
    batch.queued = batch.recordedBytes = 0;
    batch.othersWaitSince = m_intake.oldestWaitingBeside(source);
    admit(source, batch.routed);
    m_index.schedule(batch.routed);
    m_inFlight.countNewest();
    ++m_admitted;
    drain();
}

/// The moves are batches like any other, so a recording has them.
void EngineCore::setRoster(std::shared_ptr<const Roster> roster)
{
    const std::shared_ptr<const Roster> old = std::exchange(m_settings.roster, std::move(roster));
    m_intake.forgetFleetIds();
    decideOnRecordedGroups();
    const std::vector<Router::Move> moves = m_router.followRoster(old.get());
    for (std::size_t done = 0; done < moves.size() && !failed() && !m_intake.sources().empty();) {
        applyOwnBatch([&](SourceRunner& source, RoutedBatch& into) {
            done += m_router.admitMoves(source, std::span(moves).subspan(done), m_intake.anyLive(), into);
        });
    }
    analysisSettingsChanged();
}

/// Returns the station's last readings among the batches that the fleet has not kept yet.
std::optional<Readings> EngineCore::findReadingsInFlight(const Fleet& fleet, StationId station)
{
    std::optional<Readings> found;
    for (std::uint64_t number = m_admitted; !found && number > m_laterStages.finished(); --number) {
        for (const ChannelPart* const part : m_inFlight[number - 1].routed.parts) {
            found = &part->channel->fleet == &fleet ? part->admitted.lastReadingsOf(station) : found;
        }
    }
    return found;
}

/// Returns the next source in turn, if its batch may be admitted before the index has had the last one.
SourceRunner* EngineCore::nextToAdmitEarly() const
{
    SourceRunner* const source = m_intake.nextReady();
    const bool may = source != nullptr && canOverlap(source->feed().waiting(1).front()) && !m_inFlight.isFull() &&
                     !m_router.wantsRenumbering() && !keyframeIsNear() && !isUnconfirmed(*source);
    return may ? source : nullptr;
}

/// Where the analysis takes microseconds for an update, its stages set the pace and not the index. With small batches
/// they overlap better, and what they hand each other stays in the cache.
std::size_t EngineCore::batchLimit() const
{
    constexpr std::size_t forASlowAnalysis = 512;
    const PredictionSettings& prediction = m_settings.prediction;
    const auto isSlow = [&prediction](const Channel* whole) {
        return whole->fleet.known() > StationObserver::mostStationsAfforded &&
               ((whole->fleet.hasLocations() && whole->analysis.comparesWithNeighbours()) ||
                (prediction.stationForecast && prediction.stationHorizon));
    };
    const std::size_t limit = std::min(m_settings.batchLimit, m_index.backend().fullBatch());
    return std::ranges::any_of(m_channels.wholeFleets(), isSlow) ? std::min(limit, forASlowAnalysis) : limit;
}

/// Admits one batch from each of the other sources that have steps waiting, for as long as the batches are small.
void EngineCore::admitOtherSmallBatches()
{
    if (!m_joined || !m_index.status().info.onGpu) {
        return;
    }
    const SourceRunner* const first = m_inFlight[m_indexed].source;
    std::size_t room = batchLimit();
    for (std::size_t turn = 1; turn < m_intake.sources().size(); ++turn) {
        const BatchInFlight& last = m_inFlight[m_admitted - 1];
        room -= std::min(room, last.arrived.size());
        SourceRunner* const source = nextToAdmitEarly();
        if (source == nullptr || source == first || room == 0 || !last.routed.isPlain ||
            !JoinedBatch::isSmall(last.firstPart().admitted) ||
            source->feed().untaken() > JoinedBatch::mostStepsOfAPart || m_output.history().wantsSample()) {
            return;
        }
        m_intake.passTurn(*source);
        admitFrom(*source, room);
    }
}

/// A batch that is admitted early misses the updates that come meanwhile. Only a backlog is worth that.
SourceRunner* EngineCore::nextWithABacklog() const
{
    SourceRunner* const source = nextToAdmitEarly();
    const bool has =
        source != nullptr && std::min(source->feed().untaken(), m_settings.batchLimit) >= StreamLoad::fewestInABacklog;
    return has ? source : nullptr;
}

/// A window samples the index between batches, so there the fleet is never ahead of it.
void EngineCore::startAdmittingAhead()
{
    if (m_settings.snapshots || isAdmittingAhead() || nextWithABacklog() == nullptr) {
        return;
    }
    m_aheadBatchLimit = batchLimit();
    m_mostAhead = m_index.status().info.onGpu ? mostAheadOfAGpu : mostAheadOfTheCpu;
    ++m_aheadRuns;
    m_aheadThread.start();
}

void EngineCore::admitAhead()
{
    for (releaseFinished(); m_admitted - m_indexed < m_mostAhead; releaseFinished()) {
        SourceRunner* const source = nextWithABacklog();
        if (source == nullptr) {
            return;
        }
        m_intake.passTurn(*source);
        admitFrom(*source, m_aheadBatchLimit);
        m_aheadSignal.notify();
    }
}

void EngineCore::stopAdmittingAhead()
{
    m_mostAhead = 0; // It ends after the batch that it is admitting.
    m_aheadThread.finish();
}

/// Gives the room of the batches that are through all stages back to their sources. Throws what a stage has thrown.
void EngineCore::releaseFinished()
{
    for (const std::uint64_t finished = m_laterStages.finished(); m_released < finished; ++m_released) {
        const BatchInFlight& batch = m_inFlight[m_released];
        batch.source->setStationsHolding(m_router.stationsHolding());
        batch.source->setFleetWidth(m_router.width());
        m_intake.release(*batch.source, batch.arrived.first(batch.routed.taken), batch.routed.updates,
                         batch.firstPart().answer.started);
        m_inFlight.removeOldest(m_clock.now());
    }
    m_laterStages.rethrowFault();
}

} // namespace tidemark
