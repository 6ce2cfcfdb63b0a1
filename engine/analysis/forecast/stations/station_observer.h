#pragma once

#include "engine/analysis/damaged_state.h"
#include "engine/analysis/forecast/horizon_choice.h"
#include "engine/analysis/forecast/stations/station_history.h"
#include "engine/analysis/optional_box.h"
#include "engine/analysis/places/agreed_clock.h"

#include <vector>

namespace tidemark {

/// The first half of the stations' forecast: it keeps their pasts, and turns each report into an Observation. It needs
/// nothing from the StationForecaster that takes those, so the two can work on different threads.
class StationObserver {
public:
    /// Each station takes about 5 KB, and each report about a microsecond.
    static constexpr std::uint64_t mostStationsAfforded = 5000;
    static constexpr std::uint64_t mostReportsASecondAfforded = 50'000;

    /// Without a horizon, it chooses one.
    explicit StationObserver(std::optional<Duration> horizon = std::nullopt)
        : m_asked(horizon), m_horizon(horizon.value_or(Duration::zero()))
    {
    }
    /// Whether it stops for good once the fleet is past those limits. At first it does not.
    void setMayGiveUp(bool mayGiveUp);
    bool hasGivenUp() const { return m_hasGivenUp; }
    /// As in an Observation.
    Duration horizon() const { return m_hasGivenUp ? Duration::zero() : m_horizon; }

    /// The observation must be a new one.
    void observe(const StationReport& report, Observation& observation);

    /// Call the first some reports ahead, and the second about half as many.
    void prefetchAddress(StationId id) const;
    void prefetchStation(StationId id, Time time) const;
    void forget(StationId id);
    /// `old` is as for renumbered(). It must follow the loading of a state.
    void renumber(const std::vector<StationId>& old);

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_horizon, m_choice, m_hasGivenUp, m_countedSince, m_reportsCounted, m_clock, m_stations);
        if (m_horizon != Duration::zero() && m_horizon < std::chrono::microseconds(1)) {
            throw DamagedState();
        }
    }

private:
    bool canAfford();

    std::optional<Duration> m_asked;
    Duration m_horizon;
    HorizonChoice m_choice;
    bool m_mayGiveUp = false;
    bool m_hasGivenUp = false;
    /// The reports within a second of the clock.
    Time m_countedSince = Time::min();
    std::uint64_t m_reportsCounted = 0;
    AgreedClock m_clock;
    std::vector<OptionalBox<StationHistory>> m_stations;
    std::uint64_t m_stationCount = 0;
};

} // namespace tidemark
