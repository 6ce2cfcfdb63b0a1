#pragma once

#include "engine/analysis/forecast/stations/observation.h"
#include "engine/analysis/places/station_map.h"
#include "engine/core/time.h"

namespace tidemark {

/// What the other stations add to a station's forecast: the whole fleet, its nearest ones, and some in each direction
/// from as far as weather travels within a horizon.
class Surroundings {
public:
    explicit Surroundings(Duration horizon = Duration(1));

    void locate(StationId id, Location location);
    /// Lets the others see a station's report, whose own inputs are set, and sets the inputs that come from them.
    void exchange(StationId id, Observation& seen);
    /// Lets the others see the change that is forecast for the shared report, less the usual one.
    void shareForecast(StationId id, double unusualChange);

    /// As for NeighbourCheck.
    void prefetchStation(StationId id) const;
    void prefetchNeighbours(StationId id) const;
    void forget(StationId id);
    void renumber(const std::vector<StationId>& old);

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_map, m_shared, m_neighbours, m_fleetTime, m_fleetWeight, m_fleet);
    }

private:
    static constexpr std::size_t nearest = 6;
    static constexpr std::size_t directions = 4;
    static constexpr std::size_t inEachDirection = 4;

    /// A station's last report, with some of its inputs.
    struct Shared {
        Time time = Time::min();
        double value = 0;
        float over2 = 0;
        float over6 = 0;
        float fromLongMean = 0;
        float forecast = 0;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(time, value, over2, over6, fromLongMean, forecast);
        }
    };
    struct Neighbours {
        Neighbours() { ids.fill(noStation); }

        /// The nearest, and then those of each direction.
        std::array<StationId, nearest + directions * inEachDirection> ids = {};
        std::array<float, nearest> closeness = {};
        /// The station's own. It wraps around.
        std::uint8_t reports = 0;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(ids, closeness, reports);
        }
    };
    struct Mean;

    void share(StationId id, const Observation& seen);
    Mean meanOf(std::span<const StationId> ids, const float* weights, StationId id, double perUnit) const;
    void dropTheSilent(const Neighbours& neighbours, Time clock);

    double m_cellsPerSecond;
    double m_kilometresAway;
    StationMap m_map;
    std::vector<Shared> m_shared;
    /// It is empty until a station has a position, and then no longer than m_shared.
    std::vector<Neighbours> m_neighbours;
    /// The means of the fleet's inputs over the latest reports, and the weight that those have left at that time.
    Time m_fleetTime = Time::min();
    double m_fleetWeight = 0;
    std::array<double, 3> m_fleet = {};
};

} // namespace tidemark
