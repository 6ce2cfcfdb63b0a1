#pragma once

#include "engine/core/rate_meter.h"
#include "engine/sources/source_messages.h"
#include "engine/sources/source_status.h"

#include <atomic>
#include <functional>
#include <mutex>

namespace tidemark {

/// Keeps a source's SourceStatus up to date from what the source and the engine report. Both their threads use it.
class StatusTracker {
public:
    /// It keeps the locations of up to `mostLocated` stations.
    StatusTracker(SourceId id, SourceSpec spec, bool live, std::size_t mostLocated, const Clock& clock);

    /// Throws std::runtime_error for a SkippedRow if bad rows are fatal.
    void report(const SourceEvent& event);
    void fail(const std::exception& error);
    void setSpeed(std::optional<double> speed);

    void countReceived(std::uint64_t updates) { m_received.fetch_add(updates, std::memory_order_relaxed); }
    /// For updates that were read ahead from a file and will not be played.
    void uncountReceived(std::uint64_t updates) { m_received -= updates; }
    /// For the engine's thread only, as is status().
    void countApplied(std::size_t updates, Time position);
    /// For any thread. `cause` is one of a few fixed texts. `what` names the update, and is called only if the message
    /// will be shown.
    void countDropped(std::string_view cause, const std::function<std::string()>& what);

    bool hasFailed() const;
    bool isListening() const { return m_listening; }
    Losses losses() const;
    std::uint64_t received() const { return m_received; }
    /// The speed to play at, and the longest silence to keep.
    std::pair<double, Duration> pace() const;
    /// The state is Opening, Running or Waiting. Pausing, looping and ending are for the caller to add.
    SourceStatus status() const;

private:
    void take(const SourceInfo& info);
    void take(const SkippedRow& row);
    void take(const MissingReadings& missing);
    void take(const LostUpdates& lost);
    void take(const RefusedSenders& refused);
    void take(const SourceNote& note);
    void take(const OpeningInput& opening);
    void take(const LoadProgress& progress);
    void take(const StationLocated& located);
    void take(const ReceivedBytes& bytes);
    void take(const Listening& listening) { m_listening = listening.isListening; }
    void take(const LinkEvent& link);

    const Clock& m_clock;
    const std::shared_ptr<StationLocations> m_locations;

    // The engine's thread uses these.
    std::uint64_t m_applied = 0;
    RateMeter m_rate;
    std::optional<Time> m_position;

    // The source's thread writes these.
    OpeningInput m_opening;
    std::atomic<double> m_loaded = 0;
    std::atomic<std::uint64_t> m_missing = 0;
    std::atomic<std::uint64_t> m_received = 0;
    std::atomic<std::uint64_t> m_bytes = 0;
    std::atomic<bool> m_listening = true;

    /// Guards the members below.
    mutable std::mutex m_mutex;
    SourceStatus m_status;
    /// It adds to the messages and events of the status. Reading the status brings out the counts that are due.
    mutable SourceMessages m_messages;
    Instant m_nextDropAsLastError;
};

} // namespace tidemark
