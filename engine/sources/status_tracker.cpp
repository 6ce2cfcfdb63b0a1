#include "engine/sources/status_tracker.h"

#include "engine/core/alert.h"
#include "engine/sources/station_locations.h"

#include <new>
#include <stdexcept>

namespace tidemark {
namespace {

MessageLimiter::Tell keepLatestIn(std::vector<std::string>& latest, std::uint64_t& count)
{
    return [&latest, &count](const std::string& message) {
        if (constexpr std::size_t mostKept = 100; latest.size() == mostKept) {
            latest.erase(latest.begin());
        }
        latest.push_back(message);
        ++count;
    };
}

} // namespace

StatusTracker::StatusTracker(SourceId id, SourceSpec spec, bool live, std::size_t mostLocated, const Clock& clock)
    : m_clock(clock), m_locations(mostLocated > 0 ? std::make_shared<StationLocations>(mostLocated) : nullptr),
      m_rate(clock.now()), m_messages(titleOf(spec), keepLatestIn(m_status.messages, m_status.messageCount),
                                      keepLatestIn(m_status.events, m_status.eventCount), clock)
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
    ++m_status.losses.skipped;
    if (m_status.spec.strict) {
        // Not an InputError: readers put the input's name in front of those, and this message already has it.
        throw std::runtime_error(m_status.lastError);
    }
    m_messages.add(row);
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
    m_messages.add(lost);
}

void StatusTracker::take(const RefusedSenders& refused)
{
    const std::scoped_lock lock(m_mutex);
    m_status.losses.refusedSenders += refused.count;
}

void StatusTracker::take(const SourceNote& note)
{
    const std::scoped_lock lock(m_mutex);
    m_messages.add(note);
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
    m_messages.add(link);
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
    if (cause == outOfServiceCause) {
        ++m_status.outOfService;
        return;
    }
    const std::uint64_t told = m_status.messageCount;
    m_messages.addDrop(cause, what);
    // Formatting a message costs more than dropping an update, so a flood of drops gets ten a second.
    if (const Instant now = m_clock.now(); m_status.messageCount > told || now >= m_nextDropAsLastError) {
        m_nextDropAsLastError = now + std::chrono::milliseconds(100);
        m_status.lastError = m_messages.describeDrop(cause, what());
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
    m_messages.tellDueCounts();
    SourceStatus status = m_status;
    status.untoldCounts = m_messages.untoldCounts();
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
