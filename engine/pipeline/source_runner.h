#pragma once

#include "block_writer.h"
#include "link_log.h"
#include "pacer.h"
#include "rate_meter.h"
#include "source_status.h"
#include "station_names.h"

#include <deque>
#include <thread>

namespace tidemark {

/// Stands for any station whose name a source had no room to keep.
inline constexpr StationId unnamedStation = maxStations;

/// Runs one source on its own thread, and puts its updates into a feed. The public functions are the engine thread's.
class SourceRunner final : private SourceOutput {
public:
    SourceRunner(SourceId id, SourceSpec spec, std::unique_ptr<Source> source, const Backend& backend,
                 Doorbell& engineBell, bool wantsOverview, std::vector<std::string> memoryKeys = {},
                 std::size_t mostNames = SIZE_MAX);
    ~SourceRunner() override;

    SourceId id() const { return m_id; }
    bool isLive() const { return m_live; }
    Feed& feed() { return m_feed; }
    std::string stationName(StationId own) const;

    void setPaused(bool paused) { m_pacer.setPaused(paused); }
    void setSpeed(std::optional<double> speed);
    void step() { m_pacer.step(); }
    /// These two do nothing unless the source is open and seekable.
    void seek(Time position);
    void setLoop(std::optional<TimeSpan> loop);
    /// See SourceOutput::memoryKeys.
    void setMemoryKeys(std::vector<std::string> keys);
    /// Whether the summaries of updates from now on have their medians.
    void setWantsMedians(bool wanted) { m_wantsMedians = wanted; }
    /// What the next arrival that has one carries.
    Aside takeAside();
    bool paused() const { return m_pacer.paused(); }
    /// A live source first passes on what it has received, so its feed must still be served.
    void askToStop();
    /// Ends the thread. What it has put into the feed stays there.
    void stop();
    /// Empties the feed, after stop().
    void discardWaiting();

    void countApplied(std::size_t updates, Time position);
    void countDropped(const std::function<std::string()>& cause);
    void note(const std::string& message) override;

    /// It has no more to send, unless after a seek, and its feed is empty.
    bool ended() const { return m_atEnd && m_feed.empty(); }
    bool failed() const;
    Losses losses() const;
    std::uint64_t received() const { return m_received; }
    SourceStatus status() const;

private:
    void run();
    void report(std::uint64_t& count, const std::function<std::string()>& message);
    void applySpeed();

    bool stopping() const override { return m_pacer.stopped(); }
    void skipped(const std::string& message) override;
    void missing(std::size_t readings) override;
    void lost(std::uint64_t updates) override;
    void loading(std::size_t input, std::size_t inputs) override;
    void loaded(double share) override;
    void located(std::string_view station, std::optional<Time> time, Location location) override;
    void opened(const SourceInfo& info) override;
    StationId station(std::string_view name) override;
    bool send(const SourceStep& step, const Fill& fill) override;
    void sendAll(std::span<const LiveUpdate> updates, Instant arrived) override;
    void receivedBytes(std::size_t bytes) override { m_bytes.fetch_add(bytes, std::memory_order_relaxed); }
    void link(LinkNews kind, const std::string& text) override;
    bool wantsOverview() const override { return m_wantsOverview; }
    std::vector<std::string> memoryKeys() const override;
    bool sendAside(const Aside& aside, Time position) override;
    std::optional<Time> takeSeek() override;
    std::optional<TimeSpan> loop() const override;
    bool waitForSeek() override;
    std::optional<Instant> waitUntilDue(const SourceStep& step);

    const SourceId m_id;
    const std::unique_ptr<Source> m_source;
    const bool m_live;
    const bool m_wantsOverview;
    const std::size_t m_mostNames;
    const std::shared_ptr<StationLocations> m_locations;
    Doorbell& m_engineBell;
    Feed m_feed;
    Pacer m_pacer;
    BlockWriter m_blocks;
    std::uint64_t m_applied = 0;
    RateMeter m_rate{WallClock::now()};
    Instant m_nextDropToTell;
    std::optional<Time> m_position;
    Instant m_lastReset;
    std::atomic<std::uint64_t> m_missing = 0;
    std::atomic<std::uint64_t> m_received = 0;
    std::atomic<std::uint64_t> m_bytes = 0;
    /// The input that is being opened, and how many there are.
    std::pair<double, double> m_loading = {0, 1};
    std::atomic<double> m_loaded = 0;
    std::atomic<bool> m_atEnd = false;
    std::atomic<bool> m_abandoned = false;
    std::atomic<bool> m_wantsMedians = false;

    /// Guards those below. The source's thread, being the only one to add names, reads them without it.
    mutable std::mutex m_mutex;
    SourceStatus m_status;
    std::optional<Time> m_seek;
    std::uint64_t m_notes = 0;
    std::uint64_t m_dropsTold = 0;
    LinkLog m_linkLog;
    StationNames m_names;
    std::vector<std::string> m_memoryKeys;
    std::deque<Aside> m_asides;

    std::thread m_thread;
};

} // namespace tidemark
