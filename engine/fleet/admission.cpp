#include "engine/fleet/admission.h"

#include "engine/core/alert.h"
#include "engine/core/text.h"
#include "engine/fleet/close_gaps.h"
#include "engine/fleet/reading_summary.h"
#include "engine/fleet/step_prefetch.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <ranges>

namespace tidemark {
namespace {

/// Renumbering rebuilds the index, so it waits for at least this many forgotten stations.
constexpr std::size_t forgottenToRenumber = 8192;
/// The same, once the ids have run out.
constexpr std::size_t forgottenToRenumberAtTheLimit = 1000;

/// Tells an update's readings from others, without going through them again.
std::uint64_t contentOf(const Step& step)
{
    // Round numbers differ only in their high bits. Multiplying does not spread those, so the hash is rotated too.
    const auto fold = [](std::uint64_t hash, double value) {
        return std::rotl((hash ^ std::bit_cast<std::uint64_t>(value)) * 0x9e37'79b9'7f4a'7c15, 29);
    };
    return fold(fold(fold(step.header.count, step.summary.low), step.summary.high), step.summary.mean);
}

} // namespace

std::optional<Readings> AdmittedBatch::lastReadingsOf(StationId station) const
{
    const auto latestFirst = headers | std::views::reverse;
    const auto found = std::ranges::find(latestFirst, station, &UpdateHeader::station);
    return found == latestFirst.end() ? std::nullopt : std::optional(batch().readingsOf(*found));
}

Time Admission::epochOf(const Clock& clock)
{
    const Instant now = clock.now();
    return clock.utcNow() - now.time_since_epoch();
}

void Admission::begin(StepOrigin& source, Readings readings, const FindInFlight& findInFlight, AdmittedBatch& into)
{
    m_batch = &into;
    m_findInFlight = &findInFlight;
    into.headers.clear();
    into.steps.clear();
    into.late.clear();
    into.readings = readings;
    into.putBack.reset();
    if (const std::uint64_t numbering = source.numbering();
        std::exchange(source.m_numberingOfIds, numbering) != numbering) {
        source.m_fleetIds.clear();
    }
    if (source.isLive()) {
        m_liveSources.insert(source.id());
    }
}

void Admission::end()
{
    if (m_batch->readings.width() > m_fleet.width()) { // None of them was admitted, so the index need not widen.
        m_batch->readings = {};
    }
    m_batch->fleet = m_fleet;
}

[[gnu::flatten]] Admission::Outcome Admission::admitOne(StepOrigin& source, const Step& step, Time arrival,
                                                        std::optional<Duration> expiry, bool isFirst)
{
    return take(source, step, arrival, expiry, isFirst);
}

/// An update passes through a dozen small functions here, and the calls would be a fifth of its cost.
[[gnu::flatten]] void Admission::admit(StepOrigin& source, std::span<const Step> arrived, Readings readings,
                                       std::optional<Duration> expiry, const FindInFlight& findInFlight,
                                       AdmittedBatch& into)
{
    begin(source, readings, findInFlight, into);
    const Time epoch = source.isLive() || m_anyLive ? epochOf(m_clock) : Time();
    std::size_t updates = 0;
    std::size_t taken = 0;
    for (; taken < arrived.size() && !into.putBack && (m_fleet.forgotten() == 0 || !wantsRenumbering()); ++taken) {
        prefetchAfter(arrived, taken);
        prefetchAfter({into.steps.data(), into.steps.capacity()}, into.steps.size());
        const Step& step = arrived[taken];
        const Outcome outcome = take(source, step, epoch + step.since.time_since_epoch(), expiry, into.steps.empty());
        if (outcome == Outcome::Postponed) {
            break;
        }
        updates += outcome == Outcome::Admitted && step.isUpdate() ? 1 : 0;
    }
    into.updates = updates;
    into.taken = taken;
    end();
}

Admission::Outcome Admission::take(StepOrigin& source, Step step, Time arrival, std::optional<Duration> expiry,
                                   bool isFirst)
{
    const StationId own = step.header.station;
    StationId id = knownId(source, own);
    if (step.marks.forgets || step.order == Order::ReadBefore) {
        if (id != noStation && step.marks.forgets) {
            forget(id);
        } else if (id != noStation) {
            judgeAgain(step, id, arrival);
        }
        return Outcome::LeftOut;
    }
    if (id == noStation && isOutOfService(source, own)) {
        drop(source, step, outOfServiceCause);
        return Outcome::Refused;
    }
    if (const std::string_view cause = whyUntimely(source, step, id, arrival); !cause.empty()) {
        const bool wasHeard = cause == lateCause && id < m_senders.size();
        if (!wasHeard || !m_senders[id].disprovesStep(step.time, arrival)) {
            if (wasHeard) {
                m_batch->late.push_back({id, m_batch->steps.size(), step.since});
            }
            drop(source, step, cause);
            return Outcome::LeftOut;
        }
        // The readings that are put back are not among the source's, so they need a batch of their own.
        if (!isFirst) {
            return Outcome::Postponed;
        }
        undoStep(step, id, arrival);
    }
    // Time has passed even if there is no room for the update, and what expires may make some.
    if (step.isUpdateOrWarmUp()) {
        followClock(source, step, expiry);
    }
    if (const Width width = step.isWide && step.header.count > 0 ? Width::Wide : m_fleet.width();
        !makeRoom(id, step.header.count, width)) {
        m_refused += step.kind == StepKind::WarmUp ? 0 : 1;
        drop(source, step, whyNoRoom(id, width));
        return Outcome::Refused;
    }
    const bool isNew = id == noStation;
    if (isNew) {
        id = m_fleet.idOf(source.stationName(own), step.trustedTime()).value_or(noStation);
        if (id == noStation) {
            if (freeIds()) {
                return Outcome::Postponed;
            }
            drop(source, step, "the limit on stations is reached");
            return Outcome::Refused;
        }
        source.m_fleetIds[own] = id;
    }
    step.header.station = id;
    m_fleet.admit(step, source.id());
    if (isNew && source.isLive()) { // So that a repeat of it is known.
        judgeOrder(step, id, arrival);
    }
    step.clock = *m_fleet.clock();
    if (const std::optional<Location>& last = m_fleet.station(id).location) {
        step.hasLocation = true;
        step.location = *last;
    }
    m_batch->steps.push_back(step);
    m_batch->headers.push_back(step.header);
    while (m_fleet.expired() > mostExpiredStations && step.isUpdateOrWarmUp()) {
        forget(*m_fleet.takeLongestExpired(id));
    }
    return Outcome::Admitted;
}

void Admission::followClock(const StepOrigin& source, Step& step, std::optional<Duration> expiry)
{
    // What a recording says of its clock does not hold for live stations beside it.
    if (step.marks.restartsClock && (source.isLive() || m_liveSources.empty()) &&
        step.trustedTime() < m_fleet.clock()) {
        m_fleet.setClockBack(step.trustedTime());
    }
    if (!expiry) {
        return;
    }
    m_fleet.advanceClock(step.trustedTime());
    while (const std::optional<StationId> expired = m_fleet.expire(*expiry)) {
        addSilentStep(*expired);
    }
    if (step.marks.live && step.correctedTime == uncorrected && elapsed(step.time, *m_fleet.clock()) > *expiry) {
        step.correctedTime = step.time; // See isOverdue().
    }
}

[[gnu::noinline]] bool Admission::isOutOfService(const StepOrigin& source, StationId own) const
{
    return m_outOfService != nullptr && !m_outOfService->empty() && m_outOfService->contains(source.stationName(own));
}

/// Returns noStation if the fleet does not know the station.
StationId Admission::knownId(StepOrigin& source, StationId own) const
{
    if (own >= source.m_fleetIds.size()) {
        source.m_fleetIds.resize(own + 1, noStation);
    }
    StationId& id = source.m_fleetIds[own];
    if (id == noStation || m_fleet.isForgotten(id)) {
        id = m_fleet.names().find(source.stationName(own)).value_or(noStation);
    }
    return id;
}

/// Returns why the step's time does not let it be applied, or else "". A live step is marked, and its time corrected.
std::string_view Admission::whyUntimely(const StepOrigin& source, Step& step, StationId id, Time arrival)
{
    const StationState* const last = id == noStation ? nullptr : &m_fleet.station(id);
    if (!source.isLive()) {
        const bool behindLive = last != nullptr && last->source != source.id() && step.time < last->lastTime &&
                                m_liveSources.contains(last->source);
        if (!behindLive && m_anyLive && step.trustedTime() > arrival + clockTolerance) {
            m_corrector.correct(step, last, m_fleet, arrival);
        }
        return behindLive ? "a live source has a newer one" : "";
    }
    if (step.time > arrival + furthestAhead) {
        return "that is more than an hour ahead of this machine's clock";
    }
    // Another source may have stamped this station later, and been served first.
    if (step.stampedOnArrival && last != nullptr) {
        step.time = std::max(step.time, last->lastTime);
    }
    if (step.order == Order::Late ||
        (last != nullptr && judgeOrder(step, id, arrival) == Order::Late && step.order != Order::SteppedBack)) {
        return lateCause;
    }
    if (last != nullptr && step.time < last->lastTime) {
        m_senders[id].followStep(step.time, arrival, lastReadingsOf(id));
    }
    step.marks.live = true;
    m_corrector.correct(step, last, m_fleet, arrival);
    return "";
}

ReadingBuffer Admission::lastReadingsOf(StationId id, const FindInFlight& findInFlight) const
{
    const std::optional<Readings> inFlight = findInFlight ? findInFlight(m_fleet, id) : std::nullopt;
    return inFlight ? ReadingBuffer(*inFlight) : m_fleet.readings().copyOf(id);
}

ReadingBuffer Admission::lastReadingsOf(StationId id) const
{
    const std::optional<Readings> inBatch = m_batch->lastReadingsOf(id);
    return inBatch ? ReadingBuffer(*inBatch) : lastReadingsOf(id, *m_findInFlight);
}

void Admission::adopt(const std::string& name, const StationState& state, UpdateHeader readings)
{
    const std::optional<StationId> id = m_fleet.idOf(name, state.trustedTime());
    if (!id) {
        return;
    }
    readings.station = *id;
    Step step{.header = readings,
              .kind = StepKind::Silent,
              .isWide = m_batch->readings.isWide(),
              .hasLocation = state.location.has_value(),
              .marks = {.live = state.live},
              .time = state.lastTime,
              .correctedTime = state.correctedTime,
              .summary = summaryOf(m_batch->readings.subspan(readings.offset, readings.count)),
              .location = state.location.value_or(Location())};
    m_fleet.admit(step, state.source);
    step.clock = *m_fleet.clock();
    m_batch->steps.push_back(step);
    m_batch->headers.push_back(step.header);
}

/// Turns the repeat that has disproved a step back into the station's newest update.
void Admission::undoStep(Step& step, StationId id, Time arrival)
{
    const LateUpdates::Newest newest = m_senders[id].undoStep();
    const Readings readings = newest.readings;
    const CleanReadings clean =
        cleanReadingsInto(readings, m_batch->putBack.emplace().resize(readings.size(), readings.width()));
    m_batch->readings = m_batch->putBack->view();
    step.isWide = readings.isWide();
    step.header = {step.header.station, 0, clean.count};
    step.summary = clean.summary;
    step.time = step.position = newest.time;
    step.marks.live = true;
    m_corrector.correct(step, &m_fleet.station(id), m_fleet, arrival);
}

LateUpdates::Sender& Admission::senderOf(StationId id)
{
    if (id >= m_senders.size()) {
        m_senders.resize(id + 1);
    }
    LateUpdates::Sender& sender = m_senders[id];
    if (!sender.isSet()) {
        sender = LateUpdates::Sender(m_fleet.names()[id] + m_channelName);
    }
    return sender;
}

[[gnu::noinline]] void Admission::judgeAgain(const Step& step, StationId id, Time arrival)
{
    if (senderOf(id).hasOnlyUnknownPast()) {
        m_senders[id] = {};
    }
    if (!step.stampedOnArrival && step.time <= arrival + furthestAhead) {
        m_lateUpdates->judge(senderOf(id), step.time, contentOf(step), arrival);
    }
}

Order Admission::judgeOrder(const Step& step, StationId id, Time arrival)
{
    LateUpdates::Sender& sender = senderOf(id);
    sender.setLast(m_fleet.station(id).lastTime);
    return m_lateUpdates->judge(sender, step.time, contentOf(step), arrival, step.marks.catchingUp);
}

/// Forgets as many expired stations as the update needs gone, or none if that would not be enough.
bool Admission::makeRoom(StationId id, std::uint32_t count, Width width)
{
    const std::uint32_t before = id == noStation ? 0 : m_fleet.heldBy(id);
    if (!m_cap.isSet() || (id != noStation && count <= before && width == m_fleet.width())) {
        return true;
    }
    const std::size_t readings = m_fleet.held() - before + count;
    if (!fits(m_fleet.holding() + (before == 0 ? 1 : 0), readings, width)) {
        return false;
    }
    while (!fits(m_fleet.known() + (id == noStation ? 1 : 0), readings, width)) {
        forget(*m_fleet.takeLongestExpired(id));
    }
    return true;
}

std::string_view Admission::whyNoRoom(StationId id, Width width) const
{
    if (width != m_fleet.width() && !fits(m_fleet.holding(), m_fleet.held(), width)) {
        return "--memory has no room to hold the readings as float64; --precision single rounds them";
    }
    return id == noStation ? "--memory has no room for another station" : "--memory has no room for more readings";
}

/// Returns whether renumbering will now free some ids.
bool Admission::freeIds()
{
    if (m_fleet.forgotten() + m_fleet.expired() < forgottenToRenumberAtTheLimit) {
        return false;
    }
    while (m_fleet.expired() > 0 && m_fleet.forgotten() < forgottenToRenumber) {
        forget(*m_fleet.takeLongestExpired(noStation));
    }
    return true;
}

void Admission::forget(StationId id)
{
    m_fleet.forget(id);
    addSilentStep(id);
}

/// The step withdraws the station's readings.
void Admission::addSilentStep(StationId id)
{
    const StationState& station = m_fleet.station(id);
    m_batch->headers.push_back({id, 0, 0});
    m_batch->steps.push_back({.header = m_batch->headers.back(),
                              .kind = StepKind::Silent,
                              .marks = {.live = station.live, .forgets = m_fleet.isForgotten(id)},
                              .time = station.lastTime,
                              .correctedTime = station.correctedTime,
                              .clock = *m_fleet.clock()});
}

[[gnu::noinline]] void Admission::drop(StepOrigin& source, const Step& step, std::string_view cause)
{
    // A warm-up step was counted when it was first played, and a step that only withdraws readings is no loss.
    if (step.countsAsUpdate() || (step.kind == StepKind::Silent && step.header.count > 0)) {
        source.countDropped(cause, [&] {
            return fmt::format("the update of {} at {}", inQuotes(source.stationName(step.header.station)),
                               formatTime(step.time));
        });
    }
}

bool Admission::wantsRenumbering() const
{
    const std::size_t ids = m_fleet.names().size();
    if (ids == maxStations) {
        return m_fleet.forgotten() >= forgottenToRenumberAtTheLimit;
    }
    if (m_keepsIds && fits(ids, m_fleet.held(), m_fleet.width())) {
        return false;
    }
    // A large index is slow to rebuild, so it waits until forgotten stations take a share of the memory.
    constexpr std::size_t readingsPerForgotten = 256;
    return m_fleet.forgotten() >=
           std::max({forgottenToRenumber, m_fleet.known() / 4, m_fleet.held() / readingsPerForgotten});
}

void Admission::renumbered(std::span<const StationId> oldIds)
{
    closeGaps(m_senders, oldIds);
}

void Admission::fleetResumed()
{
    for (StationId id = 0; id < m_fleet.names().size(); ++id) {
        if (!m_fleet.isForgotten(id)) {
            senderOf(id).setUnknownPast(m_fleet.station(id).lastTime);
        }
    }
}

void Admission::fleetReplaced()
{
    m_senders.clear();
    m_corrector = {};
}

} // namespace tidemark
