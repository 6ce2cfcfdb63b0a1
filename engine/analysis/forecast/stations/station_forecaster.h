#pragma once

#include "engine/analysis/forecast/stations/fleet_outlook.h"
#include "engine/analysis/forecast/stations/station_model.h"
#include "engine/analysis/forecast/stations/surroundings.h"
#include "engine/analysis/forecast/trust.h"

namespace tidemark {

/// The second half of the stations' forecast: it learns from the observations of a StationObserver, and forecasts each
/// station's value. docs/forecast.md describes the method.
class StationForecaster {
public:
    /// The horizon must be that of the observations, and above 0.
    explicit StationForecaster(Duration horizon) : m_horizon(horizon), m_surroundings(horizon) {}

    /// It completes the observation's features.
    Forecast next(const StationReport& report, Observation& seen);
    /// Call it when a station has lost its readings.
    void withdraw(StationId id);
    /// See FleetOutlook. It is NaN until there are forecasts. From its first call on, each report costs a little more.
    double changeOfFleet();
    Duration horizon() const { return m_horizon; }
    const ForecastScore& score() const { return m_score; }
    /// Nothing unless the station holds readings that have had a forecast.
    std::optional<StationOutlook> outlookOf(StationId id) const;

    /// Call these in turn, each a few reports after the one before, so that a large fleet's state is in the cache.
    void prefetchAddress(StationId id) const;
    void prefetchStation(StationId id) const;
    void prefetchNeighbours(StationId id) const;
    void forget(StationId id);
    /// `old` is as for renumbered(). It must follow the loading of a state.
    void renumber(const std::vector<StationId>& old);

    /// A state can be loaded only into an object that was made with the same horizon.
    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_stations, m_surroundings, m_model, m_trust, m_refits, m_round, m_keptLastRound, m_draw, m_multiple,
                m_outcomesBetween, m_score, m_isWide, m_zeros, m_hasNegatives);
    }

private:
    struct Station {
        bool hasBeenCurrent = false;
        /// Whether it holds the readings of a report that was current.
        bool isInFleet = false;
        StationOutlook latest;
        StationModel model;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(hasBeenCurrent, isInFleet, latest.from, latest.value, latest.until, latest.forecast, model);
        }
    };

    /// The time between two refits of the pooled model: a cell, or longer in a small fleet.
    struct Round {
        std::int64_t cell = 0;
        std::uint64_t kept = 0;
        std::uint64_t settled = 0;
        /// The sum of the gains over persistence.
        double gain = 0;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(cell, kept, settled, gain);
        }
    };

    void noteCurrent(const StationReport& report, Time clock, Station& station);
    void followClock(Time clock);
    Forecast forecastFor(StationId id, Observation& seen, StationModel& station);
    void settle(StationModel& station, const KeptForecast& kept, const StationModel::Outcome& outcome, bool isCurrent);
    void addToScore(const KeptForecast& kept, const StationModel::Outcome& outcome, double error);
    Forecast shown(double value, double radius, bool isWide) const;
    bool drawsForPool();

    Duration m_horizon;
    std::vector<OptionalBox<Station>> m_stations;
    /// How many of them have been current.
    std::uint64_t m_currentStations = 0;
    Surroundings m_surroundings;
    /// It is large, so it is made when it first has something to learn.
    OptionalBox<PooledModel> m_model;
    /// It is made from the stations when it is asked for, and is not saved.
    OptionalBox<FleetOutlook> m_fleet;
    Trust m_trust;
    std::uint64_t m_refits = 0;
    Round m_round;
    std::uint64_t m_keptLastRound = 0;
    /// The last number that drawsForPool() has drawn.
    std::uint32_t m_draw = 0;

    /// Half an interval's width is this multiple of the expected error. The first suits normally distributed errors.
    double m_multiple = 2.06;
    /// How many outcomes in a row have lain between two reports.
    std::uint64_t m_outcomesBetween = 0;
    ForecastScore m_score;

    /// Whether a value has needed more digits than a float32 has.
    bool m_isWide = false;
    /// Values that are often 0 and never less are counts or speeds, whose forecasts stop at 0.
    std::uint64_t m_zeros = 0;
    bool m_hasNegatives = false;
};

} // namespace tidemark
