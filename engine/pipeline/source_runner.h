#pragma once

#include "feed.h"
#include "pacer.h"
#include "source_status.h"
#include "station_names.h"

#include <thread>

namespace tidemark {

/// Runs one source on its own thread, and puts its updates into a feed. The public functions are the engine thread's.
class SourceRunner final : private SourceOutput {
public:
    SourceRunner(SourceId id, SourceSpec spec, std::unique_ptr<Source> source, const Backend& backend,
                 Doorbell& engineBell);
    ~SourceRunner() override;

    SourceId id() const { return m_id; }
    bool isLive() const { return m_live; }
    Feed& feed() { return m_feed; }
    std::string stationName(StationId own) const;

    void setPaused(bool paused) { m_pacer.setPaused(paused); }
    void setSpeed(std::optional<double> speed);
    /// Ends the thread. What it has put into the feed stays there.
    void stop();

    void countApplied(std::size_t updates) { m_applied += updates; }
    void countDropped(const std::function<std::string()>& cause);

    /// Its thread is over and its feed is empty.
    bool ended() const { return m_threadOver && m_feed.empty(); }
    bool failed() const;
    Losses losses() const;
    SourceStatus status() const;

private:
    void run();
    void report(std::uint64_t& count, const std::function<std::string()>& message);
    void applySpeed();

    bool stopping() const override { return m_pacer.stopped(); }
    void skipped(const std::string& message) override;
    void missing(std::size_t readings) override;
    void note(const std::string& message) override;
    void opened(const SourceInfo& info) override;
    StationId station(std::string_view name) override;
    bool send(StationId station, Time time, std::uint32_t count, const Fill& fill) override;

    const SourceId m_id;
    const std::unique_ptr<Source> m_source;
    const bool m_live;
    Doorbell& m_engineBell;
    Feed m_feed;
    Pacer m_pacer;
    std::uint64_t m_applied = 0;
    std::atomic<std::uint64_t> m_missing = 0;
    std::atomic<bool> m_threadOver = false;

    /// Guards the three below. The source's thread, being the only one to add names, reads them without it.
    mutable std::mutex m_mutex;
    SourceStatus m_status;
    std::uint64_t m_notes = 0;
    StationNames m_names;

    std::thread m_thread;
};

} // namespace tidemark
