#pragma once

#include "engine/core/step.h"
#include "engine/fleet/fleet.h"
#include "engine/fleet/memory_cap.h"

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace tidemark {

/// Stands for a station whose name its source had no room to keep.
inline constexpr StationId unnamedStation = maxStations;

/// The source of some steps, as admission needs it.
class StepOrigin {
public:
    StepOrigin(SourceId id, bool live) : m_id(id), m_live(live) {}
    virtual ~StepOrigin() = default;

    SourceId id() const { return m_id; }
    bool isLive() const { return m_live; }
    /// Call it when the fleet has been replaced, since stations may then have other ids.
    void forgetFleetIds() { m_fleetIds.clear(); }

    virtual std::string stationName(StationId own) const = 0;
    virtual void countDropped(std::string_view cause, const std::function<std::string()>& what) = 0;
    virtual void note(const std::string& message) = 0;

private:
    friend class Admission;

    const SourceId m_id;
    const bool m_live;
    /// The fleet's id for each of the source's own numbers, or maxStations until it has been looked up.
    std::vector<StationId> m_fleetIds;
    bool m_warnedOfFastClock = false;
};

/// `steps` and `batch.updates` have one entry for each step. Both are valid until the next batch is admitted.
struct AdmittedBatch {
    std::span<const Step> steps;
    Batch batch;
    /// How many of the steps are updates.
    std::size_t updates = 0;
};

/// Turns arrived steps into a batch. It gives stations their ids, drops updates that are late or from the future,
/// and inserts a silent step for each station that expires.
class Admission {
public:
    Admission(Fleet& fleet, MemoryCap cap, const Clock& clock) : m_fleet(fleet), m_cap(cap), m_clock(clock) {}

    /// The offsets of the steps' headers count in `readings`.
    AdmittedBatch admit(StepOrigin& source, std::span<const Step> arrived, std::span<const float> readings,
                        std::optional<Duration> expiry);

    const MemoryCap& cap() const { return m_cap; }
    /// Updates of new stations that the cap had no room for. They also count as dropped.
    std::uint64_t refused() const { return m_refused; }

private:
    std::optional<StationId> accept(StepOrigin& source, const Step& arrival, Time latestAllowed,
                                    std::optional<Duration> expiry);
    void addExpiries(Duration expiry);

    Fleet& m_fleet;
    MemoryCap m_cap;
    const Clock& m_clock;
    std::uint64_t m_refused = 0;
    std::vector<UpdateHeader> m_headers;
    std::vector<Step> m_steps;
};

} // namespace tidemark
