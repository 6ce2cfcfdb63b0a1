#pragma once

#include "engine/analysis/checks/check_settings.h"
#include "engine/analysis/checks/fleet_ranks.h"

namespace tidemark {

/// The other stations' medians, as one station that is among them sees them.
class OtherStations {
public:
    OtherStations(const FleetRanks& ranks, float own);

    /// With fewer, one station cannot be told from the fleet.
    bool areAFleet() const { return m_count >= 4; }
    /// These need a fleet.
    double middle() const { return m_middle; }
    double spread() const { return m_upper - m_lower; }
    double lowerQuartile() const { return m_lower; }
    double upperQuartile() const { return m_upper; }
    /// How far the station is beyond the others, or in a large fleet beyond all but a few.
    double isolation() const;

private:
    double at(std::size_t rank) const;

    const FleetRanks& m_ranks;
    float m_own;
    std::size_t m_count;
    double m_lower = 0;
    double m_middle = 0;
    double m_upper = 0;
};

/// Where a station usually lies in the fleet, and whether it has left that place or the fleet.
class PeerChecks {
public:
    /// It has moved if both its median and its distance from the fleet's middle are far from their usual values. So
    /// neither weather that all share, nor weather that only the others have, is a fault. `leeway` widens the
    /// learnt limit for this report.
    Flag moved(float median, const OtherStations& others, double leeway, const CheckSettings& settings);
    /// Far beyond the quartiles, report after report, and without company there. `leastSpread` stands in for the
    /// spread of a fleet whose stations agree more closely than they hold still.
    Flag outside(float median, const OtherStations& others, double leastSpread, const CheckSettings& settings);

    double usualMedian() const { return m_usualMedian; }

    template <typename Archive>
    void fields(Archive& archive)
    {
        archive(m_reports, m_usualMedian, m_usualOffset, m_usualDeparture, m_lastingMove, m_reportsOutside);
    }

private:
    std::uint64_t m_reports = 0;
    double m_usualMedian = 0;
    /// From the fleet's middle.
    double m_usualOffset = 0;
    /// Of the offset from the usual one.
    double m_usualDeparture = 0;
    /// The mean move of the latest reports, with its sign. Weather comes and goes, so a drift shows here first.
    double m_lastingMove = 0;
    std::uint64_t m_reportsOutside = 0;
};

} // namespace tidemark
