#include "engine/pipeline/intake/source_runner.h"

#include "engine/core/begin_thread.h"
#include "engine/core/input_error.h"
#include "engine/core/series/name_words.h"
#include "engine/core/series/series_name.h"
#include "engine/pipeline/intake/feed_step.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {

SourceRunner::SourceRunner(SourceId id, SourceSpec spec, std::unique_ptr<Source> source, const SourceContext& context)
    : StepOrigin(id, source->isLive()), m_source(std::move(source)), m_clock(context.clock),
      m_engineSignal(context.engineSignal), m_memory(context.limits.memory), m_precision(context.limits.precision),
      m_observers(context.observers), m_run(context.run), m_unitTurn(context.unitTurn),
      m_resumption(context.resumption),
      m_ledger(m_resumption ? std::make_unique<BookmarkLedger>(m_resumption->bookmarks, m_resumption->preambles)
                            : nullptr),
      m_feed(context.backend, m_engineSignal, context.feedCapacity), m_pacer(m_clock),
      m_playback(m_pacer, m_engineSignal, context.forWindow),
      m_tracker(id, std::move(spec), isLive(),
                context.forWindow ? std::min<std::size_t>(maxStations, m_memory.mostStations()) : 0, m_clock)
{
    m_playback.setStateKeys(context.stateKeys);
    setExpiry(context.limits.expiry);
    applySpeed();
    m_thread = std::thread(&SourceRunner::run, this);
}

SourceRunner::~SourceRunner()
{
    stop();
}

void SourceRunner::run()
{
    beginThread("source");
    wakeThisThreadOnTime();
    try {
        m_source->run(*this);
    } catch (const std::exception& error) {
        m_tracker.fail(error);
    }
    if (m_tracker.hasFailed() && !isLive()) {
        m_unitTurn.leave();
    }
    m_unitTurn.pass();
    m_finished = true;
    m_engineSignal.notify();
}

void SourceRunner::requestStop()
{
    m_pacer.stop();
    m_feed.interrupt();
}

void SourceRunner::advanceLedger()
{
    if (m_ledger && !m_abandoned) { // What a stop releases has not been applied.
        m_ledger->advanceTo(m_feed.released());
    }
}

void SourceRunner::stop()
{
    advanceLedger();
    m_abandoned = true;
    requestStop();
    if (m_thread.joinable()) {
        m_thread.join();
    }
    m_unitTurn.leave();
    for (std::span<const Step> left; !(left = m_feed.waiting(Feed::updateCapacity)).empty();) {
        const std::uint64_t updates = std::ranges::count_if(left, &Step::countsAsUpdate);
        m_feed.release(left.size());
        m_tracker.uncountReceived(updates);
        m_tracker.report(LostUpdates{isLive() ? updates : 0}); // A file has only been read ahead, so nothing is lost.
    }
}

std::string SourceRunner::stationName(StationId own) const
{
    const std::scoped_lock lock(m_namesMutex);
    return m_names[own];
}

void SourceRunner::setSpeed(std::optional<double> speed)
{
    m_tracker.setSpeed(speed);
    applySpeed();
}

void SourceRunner::applySpeed()
{
    const std::scoped_lock lock(m_speedMutex);
    const auto [speed, longestSilence] = m_tracker.pace();
    m_pacer.setLongestSilence(longestSilence);
    m_pacer.setSpeed(speed);
}

void SourceRunner::seek(Time position)
{
    if (m_seekable && !stopping()) {
        m_playback.seek(position);
        m_feed.interrupt();
    }
}

void SourceRunner::setLoop(std::optional<TimeSpan> loop)
{
    m_playback.setLoop(m_seekable ? loop : std::nullopt);
}

void SourceRunner::setStateKeys(std::vector<std::string> stateKeys)
{
    m_playback.setStateKeys(std::move(stateKeys));
}

SourceStatus SourceRunner::status() const
{
    using State = SourceStatus::State;
    const bool over = ended(); // Asked first, so that the status has the error of a source that has ended.
    SourceStatus status = m_tracker.status();
    status.speed = m_tracker.pace().first;
    status.paused = m_pacer.paused();
    status.loop = m_playback.loop();
    status.run = m_run;
    status.updatesWait = !m_feed.empty();
    if (over) {
        status.state = status.error.empty() ? State::Finished : State::Failed;
    } else if (status.paused) {
        status.state = State::Paused;
    }
    return status;
}

void SourceRunner::report(const SourceEvent& event)
{
    const auto* const info = std::get_if<SourceInfo>(&event);
    if (info != nullptr) {
        m_seekable = info->seekable; // Set before the status shows it, so that a seek that follows is taken.
        const Layout& layout = info->layout;
        m_readsDirection =
            layout.variables.empty() && !layout.values.empty() && std::ranges::all_of(layout.values, namesADirection);
    }
    m_tracker.report(event);
    if (info != nullptr) {
        applySpeed();
    }
}

StationId SourceRunner::station(std::string_view name)
{
    if (const std::optional<StationId> known = m_names.find(name)) {
        return *known;
    }
    if (SeriesName::isPacked(name)) {
        m_hasNamedSeries = true;
    }
    const std::scoped_lock lock(m_namesMutex);
    return m_names.admit(name);
}

/// The table only saves the engine from looking up each update's name, so dropping it changes no result.
bool SourceRunner::renumberStations()
{
    constexpr std::size_t namesAlwaysKept = 16'384;
    if (m_names.size() < std::max(namesAlwaysKept, 2 * m_stationsHolding.load(std::memory_order_relaxed))) {
        return false;
    }
    const auto isThrough = [this] { return !m_blocks.hasUnpublished() && m_feed.empty(); };
    waitForRoomUntil([&] { return m_abandoned || isThrough(); }); // The steps so far have the old numbers.
    if (!isThrough()) {
        return false;
    }
    const std::scoped_lock lock(m_namesMutex);
    m_names = {};
    forgetFleetIds();
    return true;
}

SourceLimits SourceRunner::limits() const
{
    const Duration expiry = m_expiry;
    return {expiry > Duration::zero() ? std::optional(expiry) : std::nullopt, m_memory, m_precision, true};
}

/// Only updates wait for their time, so a seek shows its state even while the source is paused.
std::optional<Instant> SourceRunner::waitUntilDue(const SourceStep& step)
{
    if (step.kind == StepKind::Update && !step.marks.forGroup) {
        return m_pacer.waitUntilDue(step.position);
    }
    if (step.kind == StepKind::Reset) {
        // A reset rebuilds the index. Without this pause a very short loop would leave the engine no other time.
        m_pacer.waitUntil(m_lastReset + std::chrono::milliseconds(10));
        m_lastReset = m_clock.now();
        m_pacer.jumpTo(step.position);
    }
    return m_clock.now();
}

FeedWidth SourceRunner::feedWidth() const
{
    // Until the engine has reached a reset, the fleet's width is that from before it. With a memory cap the engine may
    // refuse to widen, so only its own word counts.
    const bool fleetIsWide = m_feed.released() >= m_stepsToReset && m_fleetWidth == Width::Wide;
    return {m_precision, fleetIsWide || (m_hasSentWide && !m_memory.isSet())};
}

void SourceRunner::noteWidth(std::uint32_t count, Width width)
{
    m_hasSentWide = m_hasSentWide || (width == Width::Wide && count > 0 && m_fleetWidth == Width::Narrow);
}

/// Returns nothing if a stop or a seek was requested.
std::optional<Feed::Claim> SourceRunner::waitForRoom(std::uint32_t count, Width width)
{
    std::optional<Feed::Claim> claim;
    waitForRoomUntil([&] {
        if (m_pacer.interrupted()) {
            return true;
        }
        noteWidth(count, width);
        claim = m_feed.claim(count, width);
        return claim.has_value();
    });
    return claim;
}

bool SourceRunner::send(const SourceStep& step, const Fill& fill)
{
    if (step.count > maxUpdateReadings) {
        throw BadRow(fmt::format("the update has {} readings; the limit is {}", step.count, maxUpdateReadings));
    }
    const std::optional<Instant> due = waitUntilDue(step);
    if (!due) {
        return false;
    }
    const auto fillIfAny = [&](ReadingRoom room) { step.count > 0 ? fill(room) : void(); };
    const FeedWidth width = feedWidth();
    // Narrow readings that stay narrow are written straight into the feed.
    const bool isStaged = step.width == Width::Wide || width.of({}) == Width::Wide;
    if (isStaged) {
        fillIfAny(m_staged.resize(step.count, step.width));
    }
    const std::optional<Feed::Claim> claim = waitForRoom(step.count, isStaged ? width.of(m_staged) : Width::Narrow);
    if (!claim) {
        return false;
    }
    CleanReadings clean;
    try {
        if (!isStaged) {
            fillIfAny(claim->room);
        }
        clean = isStaged ? cleanReadingsInto(m_staged, claim->room) : cleanReadings(claim->room.as<float>());
    } catch (...) {
        m_feed.publish(*claim, {});
        throw;
    }
    publish(step, *due, *claim, clean);
    return true;
}

void SourceRunner::publish(const SourceStep& step, Instant due, const Feed::Claim& claim, const CleanReadings& clean)
{
    if (clean.count < step.count) {
        m_tracker.report(MissingReadings{step.count - clean.count});
    }
    const bool isKept = clean.count > 0 || step.count == 0;
    m_tracker.countReceived(isKept && step.kind == StepKind::Update && !step.marks.forGroup ? 1 : 0);
    const Step whole = feedStep(step, clean.count, due, clean.summary);
    static_assert(OutputRing::capacity >= Feed::updateCapacity);
    m_playback.outputs().keepFor(m_feed.published());
    if (m_ledger && !isKept) {
        m_ledger->leaveOut(m_feed.published());
    }
    m_feed.publish(claim, {&whole, isKept ? 1U : 0U});
    if (step.kind == StepKind::Reset) {
        m_hasSentWide = false;
        m_stepsToReset = m_feed.published();
    }
}

void SourceRunner::sendReceived(std::span<const SourceStep> updates, Instant arrived)
{
    sendReceivedInTurn(updates, arrived, [] {});
}

void SourceRunner::sendReceivedInTurn(std::span<const SourceStep> updates, Instant arrived,
                                      const std::function<void()>& endTurn)
{
    while (!updates.empty()) {
        const bool oneAtATime = m_pacer.paused() && !stopping();
        if (oneAtATime) { // The time spent paused does not count as latency.
            arrived = m_pacer.waitUntilDue(updates.front().time).value_or(m_clock.now());
        }
        const BlockWriter::Block block = BlockWriter::firstBlock(oneAtATime ? updates.first(1) : updates, feedWidth());
        noteWidth(block.readings, block.width);
        BlockWriter::OpenPlace place;
        waitForRoomUntil([&] { return m_abandoned || (place = m_blocks.open(block)); });
        if (!place) {
            m_tracker.report(LostUpdates{updates.size()});
            m_hasLeftOut = true;
            return;
        }
        updates = updates.subspan(block.updates.size());
        if (updates.empty()) { // Not before: another thread could renumber the stations of those that are left.
            endTurn();
        }
        const BlockWriter::Outcome outcome = place->fill(block, arrived);
        for (std::size_t i = 0; m_ledger && i < outcome.leftOut.size(); ++i) {
            m_ledger->leaveOut(m_feed.published() + outcome.leftOut[i]);
        }
        m_tracker.report(MissingReadings{outcome.missingReadings});
        m_tracker.countReceived(outcome.updates);
    }
}

Receipt SourceRunner::receipt()
{
    if (m_hasLeftOut) {
        return [] { return Delivery::Failed; };
    }
    return [this, steps = m_feed.published(), ofObservers = std::vector<Receipt>()]() mutable {
        if (m_feed.released() < steps) {
            return m_abandoned ? Delivery::Failed : Delivery::OnItsWay;
        }
        while (ofObservers.size() < m_observers.size()) { // Only now have they been given the results.
            ofObservers.push_back(m_observers[ofObservers.size()]->receipt());
        }
        for (const Receipt& ofObserver : ofObservers) {
            if (const Delivery delivery = ofObserver(); delivery != Delivery::Arrived) {
                return delivery;
            }
        }
        return Delivery::Arrived;
    };
}

} // namespace tidemark
