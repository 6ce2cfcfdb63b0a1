#include "source_runner.h"

#include "input_error.h"
#include "station_locations.h"

#include <fmt/format.h>

#include <pthread.h>
#include <sys/prctl.h>

#include <utility>

namespace tidemark {
SourceRunner::SourceRunner(SourceId id, SourceSpec spec, std::unique_ptr<Source> source, const Backend& backend,
                           Doorbell& engineBell, bool wantsOverview, std::vector<std::string> memoryKeys,
                           std::size_t mostNames)
    : m_id(id), m_source(std::move(source)), m_live(m_source->isLive()), m_wantsOverview(wantsOverview),
      m_mostNames(mostNames), m_locations(wantsOverview ? std::make_shared<StationLocations>() : nullptr),
      m_engineBell(engineBell), m_feed(backend, engineBell), m_memoryKeys(std::move(memoryKeys))
{
    m_status.id = id;
    m_status.live = m_live;
    m_status.locations = m_locations;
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
    m_atEnd = true;
    m_engineBell.ring();
}

void SourceRunner::askToStop()
{
    m_pacer.stop();
    m_feed.interrupt();
}

void SourceRunner::stop()
{
    m_abandoned = true;
    askToStop();
    if (m_thread.joinable()) {
        m_thread.join();
    }
}

void SourceRunner::discardWaiting()
{
    for (std::span<const Arrival> left; !(left = m_feed.waiting(Feed::updateCapacity)).empty();) {
        const std::uint64_t updates = std::ranges::count(left, StepKind::Update, &Arrival::kind);
        m_feed.release(left.size());
        m_received -= updates; // A file has only been read ahead.
        lost(m_live ? updates : 0);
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

void SourceRunner::seek(Time position)
{
    const std::scoped_lock lock(m_mutex);
    if (m_status.info.seekable && m_status.error.empty() && !stopping()) {
        m_seek = position;
        m_atEnd = false;
        m_pacer.setInterrupted(true);
        m_feed.interrupt();
    }
}

std::optional<Time> SourceRunner::takeSeek()
{
    const std::scoped_lock lock(m_mutex);
    m_pacer.setInterrupted(false);
    return std::exchange(m_seek, std::nullopt);
}

bool SourceRunner::waitForSeek()
{
    {
        const std::scoped_lock lock(m_mutex);
        m_atEnd = !m_seek;
    }
    m_engineBell.ring();
    m_pacer.waitForInterruption();
    return !stopping();
}

void SourceRunner::setLoop(std::optional<TimeSpan> loop)
{
    const std::scoped_lock lock(m_mutex);
    m_status.loop = m_status.info.seekable ? loop : std::nullopt;
}

std::optional<TimeSpan> SourceRunner::loop() const
{
    const std::scoped_lock lock(m_mutex);
    return m_status.loop;
}

void SourceRunner::setMemoryKeys(std::vector<std::string> keys)
{
    const std::scoped_lock lock(m_mutex);
    m_memoryKeys = std::move(keys);
}

std::vector<std::string> SourceRunner::memoryKeys() const
{
    const std::scoped_lock lock(m_mutex);
    return m_memoryKeys;
}

bool SourceRunner::sendAside(const Aside& aside, Time position)
{
    const bool isAlert = std::holds_alternative<Alert>(aside);
    std::unique_lock lock(m_mutex);
    m_asides.push_back(aside);
    lock.unlock();
    if (send({position, 0, 0, isAlert ? StepKind::Alert : StepKind::Memory}, {})) {
        return true;
    }
    lock.lock();
    m_asides.pop_back();
    return false;
}

Aside SourceRunner::takeAside()
{
    const std::scoped_lock lock(m_mutex);
    Aside aside = std::move(m_asides.front());
    m_asides.pop_front();
    return aside;
}

void SourceRunner::countApplied(std::size_t updates, Time position)
{
    m_applied += updates;
    m_rate.add(updates, WallClock::now());
    m_position = position;
}

void SourceRunner::applySpeed()
{
    m_pacer.setLongestSilence(m_status.spec.speed ? Duration::max() : m_status.info.longestSilence);
    m_pacer.setSpeed(m_live ? maxSpeed : m_status.spec.speed.value_or(m_status.info.naturalSpeed));
}

void SourceRunner::report(std::uint64_t& count, const std::function<std::string()>& message)
{
    if (++count <= messagesOfAKind) {
        m_status.messages.push_back(message());
    }
}

void SourceRunner::countDropped(const std::function<std::string()>& cause)
{
    const std::scoped_lock lock(m_mutex);
    ++m_status.losses.dropped;
    if (const Instant now = WallClock::now(); m_dropsTold < messagesOfAKind || now >= m_nextDropToTell) {
        m_nextDropToTell = now + std::chrono::milliseconds(100);
        m_status.lastError = titleOf(m_status.spec) + ": dropped " + cause();
        report(m_dropsTold, [&] { return m_status.lastError; });
    }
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
    status.received = m_received;
    status.bytes = m_bytes;
    status.loaded = m_loaded;
    status.updatesPerSecond = m_rate.perSecond(WallClock::now());
    status.position = m_position;
    status.paused = m_pacer.paused();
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
    ++m_received;
    m_status.lastError = message;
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

void SourceRunner::loading(std::size_t input, std::size_t inputs)
{
    m_loading = {input, inputs};
    loaded(0);
}

void SourceRunner::loaded(double share)
{
    m_loaded.store((m_loading.first + share) / m_loading.second, std::memory_order_relaxed);
}

void SourceRunner::located(std::string_view station, std::optional<Time> time, Location location)
{
    if (m_locations) {
        m_locations->add(station, time, location);
    }
}

void SourceRunner::lost(std::uint64_t updates)
{
    const std::scoped_lock lock(m_mutex);
    m_received += updates;
    m_status.losses.dropped += updates;
}

void SourceRunner::link(LinkNews kind, const std::string& text)
{
    const std::scoped_lock lock(m_mutex);
    if (kind == LinkNews::Up || kind == LinkNews::Down) {
        m_status.state = kind == LinkNews::Up ? SourceStatus::State::Running : SourceStatus::State::Waiting;
    }
    if (kind == LinkNews::Down || kind == LinkNews::Trouble) {
        m_status.lastError = text;
    }
    if (kind != LinkNews::Trouble && kind != LinkNews::Event) {
        m_status.activity = kind == LinkNews::Down ? retrying : text;
    }
    if (std::optional<std::string> message = m_linkLog.messageFor(kind, text)) {
        constexpr std::size_t mostEvents = 20;
        if (m_status.events.size() == mostEvents) {
            m_status.events.erase(m_status.events.begin());
        }
        m_status.events.push_back(*std::move(message));
        ++m_status.eventCount;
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
    if (m_status.state == SourceStatus::State::Opening) {
        m_status.state = SourceStatus::State::Running;
    }
    applySpeed();
}

StationId SourceRunner::station(std::string_view name)
{
    if (const std::optional<StationId> known = m_names.find(name)) {
        return *known;
    }
    if (m_names.size() >= m_mostNames) {
        return unnamedStation;
    }
    const std::scoped_lock lock(m_mutex);
    return m_names.admit(name);
}

/// Only updates wait for their time, so a seek shows its state even while paused.
std::optional<Instant> SourceRunner::waitUntilDue(const SourceStep& step)
{
    if (step.kind == StepKind::Update) {
        return m_pacer.waitUntilDue(step.position);
    }
    if (step.kind == StepKind::Reset) {
        // A reset rebuilds the index, and a very short loop would do nothing else.
        std::this_thread::sleep_until(m_lastReset + std::chrono::milliseconds(10));
        m_lastReset = WallClock::now();
        m_pacer.jumpTo(step.position);
    }
    return WallClock::now();
}

bool SourceRunner::send(const SourceStep& step, const Fill& fill)
{
    if (step.count > maxUpdateReadings) {
        throw BadRow(fmt::format("the update has {} readings; the limit is {}", step.count, maxUpdateReadings));
    }
    const std::optional<Instant> due = waitUntilDue(step);
    std::optional<std::span<float>> room;
    while (!m_pacer.interrupted() && !(room = m_feed.reserve(step.count))) {
        m_feed.waitForRoom();
    }
    if (!due || !room) {
        return false;
    }
    if (step.count > 0) {
        fill(*room);
    }
    const CleanReadings clean = cleanReadings(*room, m_wantsMedians);
    missing(step.count - clean.count);
    if (clean.count > 0 || step.count == 0) {
        m_received.fetch_add(step.kind == StepKind::Update ? 1 : 0, std::memory_order_relaxed);
        m_feed.publish({{step.station, 0, clean.count}, step.time, *due, clean.summary, step.kind, step.position});
    }
    return true;
}

void SourceRunner::sendAll(std::span<const LiveUpdate> updates, Instant arrived)
{
    while (!updates.empty()) {
        const bool stepping = m_pacer.paused() && !stopping();
        if (stepping) { // A pause is no latency.
            arrived = m_pacer.waitUntilDue(updates.front().time).value_or(WallClock::now());
        }
        const BlockWriter::Block block = BlockWriter::firstBlock(stepping ? updates.first(1) : updates);
        std::optional<std::span<float>> room;
        while (!m_abandoned && !(room = m_feed.reserve(block.readings, block.updates.size()))) {
            m_feed.waitForRoom();
        }
        if (!room) {
            lost(updates.size());
            return;
        }
        const BlockWriter::Outcome outcome = m_blocks.write(block, *room, arrived, m_feed, m_wantsMedians);
        missing(outcome.missingReadings);
        m_received.fetch_add(outcome.updates, std::memory_order_relaxed);
        m_feed.commit();
        updates = updates.subspan(block.updates.size());
    }
}

} // namespace tidemark
