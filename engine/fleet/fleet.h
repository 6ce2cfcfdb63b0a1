#pragma once

#include "engine/core/analysis_state.h"
#include "engine/core/gap_estimator.h"
#include "engine/core/series/channel_name.h"
#include "engine/core/station_names.h"
#include "engine/core/step.h"
#include "engine/fleet/kept_readings.h"
#include "engine/fleet/station_queue.h"
#include "engine/index/sorted_index.h"
#include <functional>

namespace tidemark {

/// When a station last reported, and enough about its earlier updates to know its usual gap.
struct StationState {
    Time lastTime;
    /// These two go by trusted times. The gaps are all those since `firstTime`.
    Time firstTime;
    GapEstimator gaps = {};
    /// The source of its last update.
    SourceId source = 0;
    /// As in the Step of its last update.
    Time correctedTime = uncorrected;
    bool live = false;
    /// The last that an update gave.
    std::optional<Location> location = std::nullopt;

    Time trustedTime() const { return correctedTime == uncorrected ? lastTime : correctedTime; }
    bool operator==(const StationState&) const = default;
};

struct SavedStation {
    ReadingBuffer readings;
    StationState state;

    bool operator==(const SavedStation&) const = default;
};

/// All that results depend on, as plain data on the host. Stations are in the order of their ids.
struct FleetState {
    std::vector<std::string> names;
    std::vector<SavedStation> stations;
    /// The greatest trusted time so far.
    std::optional<Time> clock;
    /// The engine saves and restores this. A Fleet ignores it.
    AnalysisState analysis = {};
    /// The same goes for these. The engine's state is that of channel 0, with those of the others and the group of
    /// each station that has one.
    ChannelName channel = {};
    std::vector<FleetState> otherChannels = {};
    std::vector<std::pair<std::string, std::string>> groups = {};

    bool operator==(const FleetState&) const = default;
};

/// What a FleetState leaves out because no result depends on it, but a predictor can see.
struct FleetShape {
    /// The ids of the stations that are not forgotten, ascending, and how many ids are used up. If none is forgotten,
    /// there are no ids and the count is 0.
    std::vector<StationId> ids;
    StationId idCount = 0;
    Width width = Width::Narrow;

    /// Whether a fleet of so many stations can have it.
    bool fits(std::size_t stations) const;
    bool operator==(const FleetShape&) const = default;
};

/// The stations, the clock, expiry and forgetting.
///
/// A batch goes through in two phases: admit() and expire() while it is put together, and keep() once the index has
/// applied it. So if the index fails, the readings here are still those from before the batch, and fill() can rebuild
/// it. keep() and readings() may be called on another thread, while later batches are admitted.
class Fleet {
public:
    Fleet() = default;
    /// The shape must fit the state.
    explicit Fleet(FleetState state, const FleetShape& shape = {});

    /// Call it only between batches.
    FleetState save() const;
    /// Leaves out the stations that this source was the last to update. The clock is the latest time of the others.
    FleetState saveWithout(SourceId source) const;
    SavedStation saveStation(StationId id) const { return {ReadingBuffer(m_readings.of(id)), station(id)}; }
    FleetShape shape() const;

    const StationNames& names() const { return m_names; }
    const StationState& station(StationId id) const { return m_stations[id].state; }
    /// A forgotten station keeps its id and its name until the fleet is renumbered, but is no part of its state. If the
    /// name comes again, it gets a new id.
    bool isForgotten(StationId id) const { return m_stations[id].forgotten; }
    const std::optional<Time>& clock() const { return m_clock; }
    /// How many stations are not forgotten.
    std::size_t known() const { return m_stations.size() - m_forgotten; }
    std::size_t forgotten() const { return m_forgotten; }
    /// How many stations are known and hold no readings: they have expired, or have sent an empty update.
    std::size_t expired() const { return known() - m_holding; }
    /// How many known stations count as later than they say, because their clocks have stepped back.
    std::size_t steppedBack() const { return m_steppedBack; }
    /// How many stations hold readings.
    std::uint32_t holding() const { return m_holding; }
    /// How many readings they hold, including those of the batch that is being admitted.
    std::size_t held() const { return m_held; }
    /// Wide from the first wide readings that it admits, and so is its index. A saved state starts as narrow as it can.
    Width width() const { return m_width; }
    /// Whether any station has had a position.
    bool hasLocations() const { return m_hasLocations; }
    std::uint32_t heldBy(StationId id) const { return m_stations[id].count; }

    /// Returns nothing if the station is new and no id is left. For a new station, admit() must follow.
    std::optional<StationId> idOf(std::string_view name, Time time);
    void admit(const Step& step, SourceId source);
    void setSourceOf(StationId id, SourceId source) { m_stations[id].state.source = source; }
    void advanceClock(Time time) { m_clock = std::max(m_clock.value_or(time), time); }
    /// Call it when the clock came from fast senders or files alone. No station then counts as heard after this time.
    void setClockBack(Time time);
    /// Withdraws and returns a station that has been silent for longer than `expiry`, if there is one.
    std::optional<StationId> expire(Duration expiry);
    /// The station that has been without readings for longest, other than `spared`. forget() must follow.
    std::optional<StationId> takeLongestExpired(StationId spared);
    void forget(StationId id);
    /// Closes the gaps that forgotten stations have left, and returns the old id of each station. Ids keep their order,
    /// and so do equal readings in an index. Call it only between batches.
    std::vector<StationId> renumber();
    void keep(const Batch& batch) { m_readings.keep(batch); }
    const KeptReadings& readings() const { return m_readings; }

    /// Loads an empty index, and returns its quantiles.
    ReadingBuffer fill(SortedIndex& index) const;
    /// The same for any index that has so many quantiles.
    ReadingBuffer fill(std::size_t quantiles, const std::function<void(const Batch&, Results&)>& apply) const;

private:
    struct Station {
        StationState state;
        /// The length of its last update, which may not have been kept yet.
        std::uint32_t count = 0;
        bool forgotten = false;
        bool steppedBack = false;
    };

    void skipIdsBefore(StationId id);
    void setCount(StationId id, std::uint32_t count);
    void setSteppedBack(Station& entry, bool steppedBack);

    StationNames m_names;
    std::vector<Station> m_stations;
    std::optional<Time> m_clock;
    std::uint32_t m_holding = 0;
    std::size_t m_held = 0;
    Width m_width = Width::Narrow;
    bool m_hasLocations = false;
    std::size_t m_forgotten = 0;
    std::size_t m_steppedBack = 0;
    /// The stations that hold readings, and those that hold none, by the trusted times of their last updates.
    StationQueue m_toExpire;
    StationQueue m_toForget;
    /// It shares no cache line with the members above, which another thread writes to.
    alignas(128) KeptReadings m_readings;
};

/// What the later stages know of the fleet, as it was after their batch. They may use it while more is admitted.
class FleetView {
public:
    FleetView() = default;
    FleetView(const Fleet& fleet)
        : m_names(fleet.names()), m_clock(fleet.clock()), m_width(fleet.width()), m_hasLocations(fleet.hasLocations())
    {
    }

    StationNames::View names() const { return m_names; }
    std::optional<Time> clock() const { return m_clock; }
    Width width() const { return m_width; }
    bool hasLocations() const { return m_hasLocations; }

private:
    StationNames::View m_names;
    std::optional<Time> m_clock;
    Width m_width = Width::Narrow;
    bool m_hasLocations = false;
};

} // namespace tidemark
