#pragma once

#include "engine/core/station_names.h"
#include "engine/fleet/admission.h"
#include "engine/fleet/applied_batch.h"
#include "engine/fleet/reading_summary.h"
#include "engine/pipeline/intake/block_writer.h"
#include "engine/pipeline/intake/bookmark_ledger.h"
#include "engine/pipeline/intake/wait_meter.h"
#include "engine/sources/playback/playback_control.h"
#include "engine/sources/status_tracker.h"

#include <QScopeGuard>

#include <thread>

namespace tidemark {

/// What the engine gives each of its sources.
struct SourceContext {
    /// It allocates the feed.
    const Backend& backend;
    const Clock& clock;
    /// Notified when the source has put steps into its feed, or has ended.
    WakeSignal& engineSignal;
    /// Whether to keep the overview and the stations' locations, which only the window shows.
    bool forWindow = false;
    SourceLimits limits = {};
    /// See PlaybackControl::stateKeys.
    std::vector<std::string> stateKeys = {};
    /// An update has arrived once these have passed its result on.
    std::vector<BatchObserver*> observers = {};
    UnitTurn unitTurn = {};
    std::size_t feedCapacity = Feed::usualCapacity;
    /// Null unless a store keeps the source's place.
    std::shared_ptr<Resumption> resumption = nullptr;
    /// See SourceStatus::run.
    std::uint64_t run = 0;
};

/// Runs one source on its own thread, and puts its steps into a feed. The public functions are for the engine
/// thread, or the one that admits a backlog for it.
class SourceRunner final : public StepOrigin, private SourceOutput {
public:
    SourceRunner(SourceId id, SourceSpec spec, std::unique_ptr<Source> source, const SourceContext& context);
    ~SourceRunner() override;

    Feed& feed() { return m_feed; }
    Attachment takeAttachment() { return m_playback.takeAttachment(); }
    const OutputRing& recordedOutputs() { return m_playback.outputs(); }
    void countApplied(std::size_t updates, Time position) { m_tracker.countApplied(updates, position); }

    std::string stationName(StationId own) const override;
    void countDropped(std::string_view cause, const std::function<std::string()>& what) override
    {
        m_tracker.countDropped(cause, what);
    }
    /// Whether any of its steps so far may name a variable or a group.
    bool hasNamedSeries() const { return m_hasNamedSeries; }
    /// Whether it reads one variable, and that is a compass direction.
    bool readsDirection() const { return m_readsDirection; }
    void note(const std::string& message) { m_tracker.report(SourceNote{message}); }

    /// Null unless a store keeps the source's place.
    BookmarkLedger* ledger() const { return m_ledger.get(); }
    /// Brings that up to the steps that have been released.
    void advanceLedger();

    void setPaused(bool paused) { m_pacer.setPaused(paused); }
    void setSpeed(std::optional<double> speed);
    void playOne() { m_pacer.playOne(); }
    /// These two do nothing unless the source is open and seekable.
    void seek(Time position);
    void setLoop(std::optional<TimeSpan> loop);
    /// These two change settings that it got from the SourceContext.
    void setStateKeys(std::vector<std::string> stateKeys);
    void setExpiry(std::optional<Duration> expiry) { m_expiry = expiry.value_or(Duration::zero()); }
    /// The table of names may grow with this number.
    void setStationsHolding(std::size_t stations) { m_stationsHolding.store(stations, std::memory_order_relaxed); }
    void setFleetWidth(Width width) { m_fleetWidth.store(width, std::memory_order_relaxed); }

    /// A live source first passes on what it has received, so its feed must still be served.
    void requestStop();
    /// Ends the thread, and discards what is left in the feed.
    void stop();

    bool paused() const { return m_pacer.paused(); }
    /// A live source's stations cannot be heard: it is paused, or has said so.
    bool isDeaf() const { return isLive() && (paused() || (!m_tracker.isListening() && !m_finished)); }
    /// How long it has waited for room in its feed since the last call. It has received nothing in that time.
    Duration takeTimeHeldUp() { return m_heldUp.take(); }
    /// Its feed is empty, and it has no more to send unless a seek is requested.
    bool ended() const { return (m_finished || m_playback.isWaitingAtEnd()) && m_feed.empty(); }
    bool failed() const { return ended() && m_tracker.hasFailed(); }
    Losses losses() const { return m_tracker.losses(); }
    std::uint64_t received() const { return m_tracker.received(); }
    SourceStatus status() const;

private:
    void run();
    void applySpeed();
    std::optional<Instant> waitUntilDue(const SourceStep& step);
    FeedWidth feedWidth() const;
    void noteWidth(std::uint32_t count, Width width);
    /// `isDone` is tried at once, and again whenever room may have been freed.
    void waitForRoomUntil(const auto& isDone)
    {
        if (!isDone()) {
            m_heldUp.begin();
            const auto endWait = qScopeGuard([this] { m_heldUp.end(); });
            do {
                m_feed.waitForRoom();
            } while (!isDone());
        }
    }
    std::optional<Feed::Claim> waitForRoom(std::uint32_t count, Width width);
    void publish(const SourceStep& step, Instant due, const Feed::Claim& claim, const CleanReadings& clean);
    Width widthInFeed(const WindowView& window) const;
    void publishWindow(const SourceStep& step, Instant due, const Feed::Claim& claim, const WindowView& window);

    bool stopping() const override { return m_pacer.stopped(); }
    SourceLimits limits() const override;
    UnitTurn unitTurn() const override { return m_unitTurn; }
    bool holdsState() const override { return true; }
    void report(const SourceEvent& event) override;
    StationId station(std::string_view name) override;
    bool renumberStations() override;
    bool send(const SourceStep& step, const Fill& fill) override;
    void sendReceived(std::span<const SourceStep> updates, Instant arrived) override;
    void sendReceivedInTurn(std::span<const SourceStep> updates, Instant arrived,
                            const std::function<void()>& endTurn) override;
    bool sendWindow(const SourceStep& step, const WindowView& window) override;
    void sendReceivedWindow(const SourceStep& update, const WindowView& window, Instant arrived) override;
    Receipt receipt() override;
    Resumption* resumption() override { return m_resumption.get(); }
    void mark(std::span<const Mark> marks) override { m_ledger->add(marks, m_feed.published()); }
    void keepPreamble(std::uint32_t input, const std::string& name, std::string_view text) override
    {
        m_ledger->keepPreamble(input, name, text);
    }
    PlaybackControl* playback() override { return &m_playback; }

    const std::unique_ptr<Source> m_source;
    const Clock& m_clock;
    WakeSignal& m_engineSignal;
    const MemoryCap m_memory;
    const Precision m_precision;
    const std::vector<BatchObserver*> m_observers;
    const std::uint64_t m_run;
    const UnitTurn m_unitTurn;
    const std::shared_ptr<Resumption> m_resumption;
    const std::unique_ptr<BookmarkLedger> m_ledger;

    Feed m_feed;
    BlockWriter m_blocks{m_feed};
    WaitMeter m_heldUp{m_clock};
    Pacer m_pacer;
    PlaybackControl m_playback;
    StatusTracker m_tracker;
    Instant m_lastReset;
    /// Some live updates never got into the feed.
    bool m_hasLeftOut = false;
    /// Wide readings have gone into the feed since the last reset.
    bool m_hasSentWide = false;
    /// How many steps there have been up to and including that reset.
    std::uint64_t m_stepsToReset = 0;
    /// Holds an update's readings until their width in the feed is known.
    ReadingBuffer m_staged;

    /// Zero for none.
    std::atomic<Duration> m_expiry;
    std::atomic<std::size_t> m_stationsHolding = 0;
    std::atomic<Width> m_fleetWidth = Width::Narrow;
    std::atomic<bool> m_hasNamedSeries = false;
    std::atomic<bool> m_readsDirection = false;
    std::atomic<bool> m_seekable = false;
    std::atomic<bool> m_finished = false;
    /// Nobody will empty the feed any more.
    std::atomic<bool> m_abandoned = false;

    /// Orders changes of speed. It is held while the tracker is locked.
    std::mutex m_speedMutex;
    /// The tracker asks for names while it is locked, so no other lock may be taken under this one. Only the source's
    /// thread adds names, so it reads them unlocked.
    mutable std::mutex m_namesMutex;
    StationNames m_names;
    std::thread m_thread;
};

} // namespace tidemark
