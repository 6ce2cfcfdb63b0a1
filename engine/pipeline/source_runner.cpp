#include "source_runner.h"

#include "input_error.h"

#include <fmt/format.h>

#include <pthread.h>
#include <sys/prctl.h>

namespace tidemark {
namespace {

/// Of each kind.
constexpr std::uint64_t messagesKept = 5;

} // namespace

SourceRunner::SourceRunner(SourceId id, SourceSpec spec, std::unique_ptr<Source> source, const Backend& backend,
                           Doorbell& engineBell)
    : m_id(id), m_source(std::move(source)), m_live(m_source->isLive()), m_engineBell(engineBell),
      m_feed(backend, engineBell)
{
    m_status.id = id;
    m_status.spec = std::move(spec);
    applySpeed();
    m_thread = std::thread(&SourceRunner::run, this);
}

SourceRunner::~SourceRunner()
{
    stop();
}

void SourceRunner::run()
{
    pthread_setname_np(pthread_self(), "source");
    prctl(PR_SET_TIMERSLACK, 1UL); // By default Linux wakes a sleeper up to 50 us late, which would count as latency.
    try {
        m_source->run(*this);
    } catch (const std::exception& error) {
        const bool outOfMemory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
        const std::scoped_lock lock(m_mutex);
        m_status.error = outOfMemory ? titleOf(m_status.spec) + ": out of memory" : error.what();
    }
    m_threadOver = true;
    m_engineBell.ring();
}

void SourceRunner::stop()
{
    m_pacer.stop();
    m_feed.interrupt();
    if (m_thread.joinable()) {
        m_thread.join();
    }
}

std::string SourceRunner::stationName(StationId own) const
{
    const std::scoped_lock lock(m_mutex);
    return m_names[own];
}

void SourceRunner::setSpeed(std::optional<double> speed)
{
    const std::scoped_lock lock(m_mutex);
    m_status.spec.speed = speed;
    applySpeed();
}

void SourceRunner::applySpeed()
{
    m_pacer.setLongestSilence(m_status.spec.speed ? Duration::max() : m_status.info.longestSilence);
    m_pacer.setSpeed(m_live ? maxSpeed : m_status.spec.speed.value_or(m_status.info.naturalSpeed));
}

void SourceRunner::report(std::uint64_t& count, const std::function<std::string()>& message)
{
    if (++count <= messagesKept) {
        m_status.messages.push_back(message());
    }
}

void SourceRunner::countDropped(const std::function<std::string()>& cause)
{
    const std::scoped_lock lock(m_mutex);
    report(m_status.losses.dropped, [&] { return titleOf(m_status.spec) + ": dropped " + cause(); });
}

bool SourceRunner::failed() const
{
    if (!ended()) {
        return false;
    }
    const std::scoped_lock lock(m_mutex);
    return !m_status.error.empty();
}

Losses SourceRunner::losses() const
{
    const std::scoped_lock lock(m_mutex);
    return {m_status.losses.skipped, m_status.losses.dropped, m_missing};
}

SourceStatus SourceRunner::status() const
{
    using State = SourceStatus::State;
    const bool over = ended();
    const std::scoped_lock lock(m_mutex);
    SourceStatus status = m_status;
    status.speed = m_pacer.speed();
    status.applied = m_applied;
    status.losses.missing = m_missing;
    if (over) {
        status.state = status.error.empty() ? State::Finished : State::Failed;
    } else if (m_pacer.paused()) {
        status.state = State::Paused;
    }
    return status;
}

void SourceRunner::skipped(const std::string& message)
{
    const std::scoped_lock lock(m_mutex);
    if (m_status.spec.strict) {
        ++m_status.losses.skipped;
        throw std::runtime_error(message); // Not an InputError, which readers would put the input's name before again.
    }
    report(m_status.losses.skipped, [&] { return message; });
}

void SourceRunner::missing(std::size_t readings)
{
    if (readings > 0) {
        m_missing.fetch_add(readings, std::memory_order_relaxed);
    }
}

void SourceRunner::note(const std::string& message)
{
    const std::scoped_lock lock(m_mutex);
    report(m_notes, [&] { return message; });
}

void SourceRunner::opened(const SourceInfo& info)
{
    const std::scoped_lock lock(m_mutex);
    m_status.info = info;
    m_status.state = SourceStatus::State::Running;
    applySpeed();
}

StationId SourceRunner::station(std::string_view name)
{
    if (const std::optional<StationId> known = m_names.find(name)) {
        return *known;
    }
    const std::scoped_lock lock(m_mutex);
    if (const std::optional<StationId> added = m_names.idOf(name)) {
        return *added;
    }
    throw BadRow(fmt::format("station {} is past the limit of {} stations", name, maxStations));
}

bool SourceRunner::send(StationId station, Time time, std::uint32_t count, const Fill& fill)
{
    if (count > maxUpdateReadings) {
        throw BadRow(fmt::format("the update has {} readings; the limit is {}", count, maxUpdateReadings));
    }
    const std::optional<Instant> due = m_pacer.waitUntilDue(time);
    std::optional<std::span<float>> room;
    while (!stopping() && !(room = m_feed.reserve(count))) {
        m_feed.waitForRoom();
    }
    if (!due || !room) {
        return false;
    }
    fill(*room);
    const CleanReadings clean = cleanReadings(*room);
    missing(count - clean.count);
    if (clean.count > 0 || count == 0) {
        m_feed.publish({{station, 0, clean.count}, time, *due, clean.summary});
    }
    return true;
}

} // namespace tidemark
