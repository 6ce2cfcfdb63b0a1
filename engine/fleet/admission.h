#pragma once

#include "engine/core/step.h"
#include "engine/fleet/fleet.h"
#include "engine/fleet/late_arrival.h"
#include "engine/fleet/late_updates.h"
#include "engine/fleet/memory_cap.h"
#include "engine/fleet/time_corrector.h"

#include <atomic>
#include <deque>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace tidemark {

/// The source of some steps, as admission needs it.
class StepOrigin {
public:
    StepOrigin(SourceId id, bool live) : m_id(id), m_live(live) {}
    virtual ~StepOrigin() = default;

    SourceId id() const { return m_id; }
    bool isLive() const { return m_live; }
    /// Call it when the fleet's ids or the source's own numbers have changed. Any thread may.
    void forgetFleetIds() { ++m_numbering; }
    /// It changes with each such call.
    std::uint64_t numbering() const { return m_numbering; }
    /// For the thread that admits.
    void forgetFleetId(StationId own)
    {
        if (own < m_fleetIds.size()) {
            m_fleetIds[own] = noStation;
        }
    }

    virtual std::string stationName(StationId own) const = 0;
    virtual void countDropped(std::string_view cause, const std::function<std::string()>& what) = 0;

private:
    friend class Admission;

    const SourceId m_id;
    const bool m_live;
    /// The fleet's id for each of the source's own numbers, or noStation until it has been looked up.
    std::vector<StationId> m_fleetIds;
    std::uint64_t m_numberingOfIds = 0;
    std::atomic<std::uint64_t> m_numbering = 0;
};

/// Reuse it, and it stops allocating.
struct AdmittedBatch {
    /// These two have one entry for each step.
    std::vector<Step> steps;
    std::vector<UpdateHeader> headers;
    /// What the offsets count in: the source's readings, or else those of an update that is put back.
    Readings readings;
    /// As in Batch. Set it before admission.
    const WindowView* windows = nullptr;
    std::optional<ReadingBuffer> putBack;
    /// How many of the steps are updates.
    std::size_t updates = 0;
    /// How many of the arrived steps were dealt with. The rest must wait for the next batch.
    std::size_t taken = 0;
    std::vector<LateArrival> late;
    FleetView fleet;

    Batch batch() const { return {headers, readings, windows}; }
    /// Those of the station's last step, if it has one.
    std::optional<Readings> lastReadingsOf(StationId station) const;
};

/// Turns arrived steps into a batch. It gives stations their ids, corrects wrong clocks, drops updates that are late or
/// have no room, and inserts a silent step for each station that expires or is forgotten.
class Admission {
public:
    /// Returns a station's last readings, if they are in an earlier batch that the fleet may not have kept yet.
    using FindInFlight = std::function<std::optional<Readings>(const Fleet&, StationId)>;

    enum class Outcome {
        Admitted,
        /// It is late, or only forgets its station.
        LeftOut,
        /// There is no room for it, or its station is out of service.
        Refused,
        /// It must wait for the next batch.
        Postponed
    };

    /// What the fleets of other channels take of the memory cap.
    struct Load {
        std::size_t stations = 0;
        std::size_t readings = 0;
    };

    /// Channels may share `lateUpdates`, whose memory is large, if each has a `channelName` of its own.
    Admission(Fleet& fleet, MemoryCap cap, const Clock& clock,
              std::shared_ptr<LateUpdates> lateUpdates = std::make_shared<LateUpdates>(), std::string channelName = {})
        : m_fleet(fleet), m_cap(cap), m_clock(clock), m_lateUpdates(std::move(lateUpdates)),
          m_channelName(std::move(channelName))
    {
    }

    /// The offsets of the steps' headers count in `readings`, which have the width of all the steps.
    /// `findInFlight` may be empty if the fleet has kept all earlier batches.
    void admit(StepOrigin& source, std::span<const Step> arrived, Readings readings, std::optional<Duration> expiry,
               const FindInFlight& findInFlight, AdmittedBatch& into);

    /// These three do the same a step at a time, for a batch whose steps go to several fleets. `arrival` is by this
    /// machine's clock. A step that has its readings put back needs a batch of its own, so it is postponed unless it
    /// `isFirst`.
    void begin(StepOrigin& source, Readings readings, const FindInFlight& findInFlight, AdmittedBatch& into);
    Outcome admitOne(StepOrigin& source, const Step& step, Time arrival, std::optional<Duration> expiry, bool isFirst);
    void end();

    // For a station that changes its group. Call them between begin() and end().

    /// Gives the station these readings of the batch, without a result.
    void adopt(const std::string& name, const StationState& state, UpdateHeader readings);
    /// Withdraws and forgets the station.
    void dismiss(StationId id) { forget(id); }
    /// The fleet has a station's readings only once their batch has been through all stages.
    ReadingBuffer lastReadingsOf(StationId id, const FindInFlight& findInFlight) const;

    /// Adding the result to an instant gives this machine's date and time.
    static Time epochOf(const Clock& clock);

    using StationSet = std::set<std::string, std::less<>>;
    /// The updates of these stations are dropped, once the fleet has forgotten them. The set must stay in place.
    void setOutOfService(const StationSet* stations) { m_outOfService = stations; }
    void setOthersLoad(Load load) { m_others = load; }

    /// While a live source is open, another's times move the clock no further than a fast sender's do.
    void setAnyLive(bool anyLive) { m_anyLive = anyLive; }

    /// Whether forgotten stations take so much room that the fleet should be renumbered before the next batch. A batch
    /// ends when this becomes true, so the ids do not depend on the batches.
    bool wantsRenumbering() const;
    /// A predictor may keep state by id. Renumbering then waits until the ids or the memory run out.
    void setKeepsIds(bool keeps) { m_keepsIds = keeps; }
    /// `oldIds` is the result of Fleet::renumber().
    void renumbered(std::span<const StationId> oldIds);
    void fleetReplaced();
    /// Call it when the fleet is that of an earlier run, whose live sources are about to go on.
    void fleetResumed();

    const MemoryCap& cap() const { return m_cap; }
    /// Updates that the cap had no room for. They also count as dropped.
    std::uint64_t refused() const { return m_refused; }

private:
    Outcome take(StepOrigin& source, Step step, Time arrival, std::optional<Duration> expiry, bool isFirst);
    bool fits(std::size_t stations, std::size_t readings, Width width) const
    {
        return m_cap.fits(m_others.stations + stations, m_others.readings + readings, width);
    }
    void followClock(const StepOrigin& source, Step& step, std::optional<Duration> expiry);
    bool isOutOfService(const StepOrigin& source, StationId own) const;
    StationId knownId(StepOrigin& source, StationId own) const;
    std::string_view whyUntimely(const StepOrigin& source, Step& step, StationId id, Time arrival);
    LateUpdates::Sender& senderOf(StationId id);
    void judgeAgain(const Step& step, StationId id, Time arrival);
    Order judgeOrder(const Step& step, StationId id, Time arrival);
    ReadingBuffer lastReadingsOf(StationId id) const;
    void undoStep(Step& step, StationId id, Time arrival);
    bool makeRoom(StationId id, std::uint32_t count, Width width);
    std::string_view whyNoRoom(StationId id, Width width) const;
    bool freeIds();
    void forget(StationId id);
    void addSilentStep(StationId id);
    static void drop(StepOrigin& source, const Step& step, std::string_view cause);

    Fleet& m_fleet;
    MemoryCap m_cap;
    Load m_others;
    const Clock& m_clock;
    TimeCorrector m_corrector;
    std::shared_ptr<LateUpdates> m_lateUpdates;
    std::string m_channelName;
    /// By the fleet's id, for the stations that live sources have updated.
    std::deque<LateUpdates::Sender> m_senders;
    const StationSet* m_outOfService = nullptr;
    std::set<SourceId> m_liveSources;
    bool m_anyLive = false;
    bool m_keepsIds = false;
    std::uint64_t m_refused = 0;
    /// These two are valid from begin() to end().
    AdmittedBatch* m_batch = nullptr;
    const FindInFlight* m_findInFlight = nullptr;
};

} // namespace tidemark
