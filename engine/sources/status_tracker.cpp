#include "engine/sources/status_tracker.h"

#include "engine/sources/station_locations.h"

#include <new>
#include <stdexcept>

namespace tidemark {

StatusTracker::StatusTracker(SourceId id, SourceSpec spec, bool live, bool keepsLocations, const Clock& clock)
    : m_clock(clock), m_locations(keepsLocations ? std::make_shared<StationLocations>() : nullptr), m_rate(clock.now())
{
    m_status.id = id;
    m_status.live = live;
    m_status.locations = m_locations;
    m_status.spec = std::move(spec);
}

void StatusTracker::report(const SourceEvent& event)
{
    std::visit([this](const auto& one) { take(one); }, event);
}

void StatusTracker::take(const SourceInfo& info)
{
    const std::scoped_lock lock(m_mutex);
    m_status.info = info;
    if (m_status.state == SourceStatus::State::Opening) {
        m_status.state = SourceStatus::State::Running;
    }
}

void StatusTracker::take(const SkippedRow& row)
{
    const std::scoped_lock lock(m_mutex);
    ++m_received;
    m_status.lastError = row.message;
    if (m_status.spec.strict) {
        ++m_status.losses.skipped;
        // Not an InputError: readers put the input's name in front of those, and this message already has it.
        throw std::runtime_error(m_status.lastError);
    }
    addMessage(m_status.losses.skipped, row.message);
}

void StatusTracker::take(const MissingReadings& missing)
{
    if (missing.count > 0) {
        m_missing.fetch_add(missing.count, std::memory_order_relaxed);
    }
}

void StatusTracker::take(const LostUpdates& lost)
{
    const std::scoped_lock lock(m_mutex);
    m_received += lost.count;
    m_status.losses.dropped += lost.count;
}

void StatusTracker::take(const RefusedSenders& refused)
{
    const std::scoped_lock lock(m_mutex);
    m_status.losses.refusedSenders += refused.count;
}

void StatusTracker::take(const SourceNote& note)
{
    const std::scoped_lock lock(m_mutex);
    addMessage(m_notes, note.message);
}

void StatusTracker::take(const OpeningInput& opening)
{
    m_opening = opening;
    take(LoadProgress{0});
}

void StatusTracker::take(const LoadProgress& progress)
{
    m_loaded.store((static_cast<double>(m_opening.input) + progress.share) / static_cast<double>(m_opening.inputs),
                   std::memory_order_relaxed);
}

void StatusTracker::take(const StationLocated& located)
{
    if (m_locations) {
        m_locations->add(located.station, located.time, located.location);
    }
}

void StatusTracker::take(const ReceivedBytes& bytes)
{
    m_bytes.fetch_add(bytes.count, std::memory_order_relaxed);
}

void StatusTracker::take(const LinkEvent& link)
{
    using enum LinkEventKind;
    const std::string text(link.text);
    const std::scoped_lock lock(m_mutex);
    if (link.kind == Up || link.kind == Down) {
        m_status.state = link.kind == Up ? SourceStatus::State::Running : SourceStatus::State::Waiting;
    }
    if (link.kind == Down || link.kind == Trouble) {
        m_status.lastError = text;
    }
    if (link.kind != Trouble && link.kind != Event) {
        m_status.activity = link.kind == Down ? retrying : text;
    }
    if (std::optional<std::string> message = m_linkLog.messageFor(link.kind, text)) {
        constexpr std::size_t mostEvents = 20;
        if (m_status.events.size() == mostEvents) {
            m_status.events.erase(m_status.events.begin());
        }
        m_status.events.push_back(*std::move(message));
        ++m_status.eventCount;
    }
}

/// The caller holds the lock.
void StatusTracker::addMessage(std::uint64_t& countOfItsKind, std::string_view message)
{
    if (++countOfItsKind <= messagesOfAKind) {
        m_status.messages.emplace_back(message);
    }
}

void StatusTracker::fail(const std::exception& error)
{
    const bool outOfMemory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    const std::scoped_lock lock(m_mutex);
    m_status.error = outOfMemory ? titleOf(m_status.spec) + ": out of memory" : error.what();
}

void StatusTracker::setSpeed(std::optional<double> speed)
{
    const std::scoped_lock lock(m_mutex);
    m_status.spec.speed = speed;
}

void StatusTracker::countApplied(std::size_t updates, Time position)
{
    m_applied += updates;
    m_rate.add(updates, m_clock.now());
    m_position = position;
}

void StatusTracker::countDropped(std::string_view cause, const std::function<std::string()>& what)
{
    const std::scoped_lock lock(m_mutex);
    ++m_status.losses.dropped;
    // Formatting a message costs more than dropping an update, so a flood of drops gets ten a second.
    if (const Instant now = m_clock.now(); m_dropMessages < messagesOfAKind || now >= m_nextDropMessage) {
        m_nextDropMessage = now + std::chrono::milliseconds(100);
        m_status.lastError = titleOf(m_status.spec) + ": dropped " + what() + ": " + std::string(cause);
        addMessage(m_dropMessages, m_status.lastError);
    }
}

bool StatusTracker::hasFailed() const
{
    const std::scoped_lock lock(m_mutex);
    return !m_status.error.empty();
}

Losses StatusTracker::losses() const
{
    const std::scoped_lock lock(m_mutex);
    return {m_status.losses.skipped, m_status.losses.dropped, m_missing, m_status.losses.refusedSenders};
}

std::pair<double, Duration> StatusTracker::pace() const
{
    const std::scoped_lock lock(m_mutex);
    const std::optional<double> chosen = m_status.spec.speed;
    return {m_status.live ? maxSpeed : chosen.value_or(m_status.info.naturalSpeed),
            chosen ? Duration::max() : m_status.info.longestSilence};
}

SourceStatus StatusTracker::status() const
{
    const std::scoped_lock lock(m_mutex);
    SourceStatus status = m_status;
    status.applied = m_applied;
    status.received = m_received;
    status.bytes = m_bytes;
    status.loaded = m_loaded;
    status.updatesPerSecond = m_rate.perSecond(m_clock.now());
    status.position = m_position;
    status.losses.missing = m_missing;
    return status;
}

} // namespace tidemark
