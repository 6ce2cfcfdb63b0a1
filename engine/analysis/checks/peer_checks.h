#pragma once

#include "engine/analysis/checks/check_settings.h"
#include "engine/analysis/checks/fleet_ranks.h"

namespace tidemark {

/// Learns where a station usually lies in the fleet, and checks whether it has left that place or the fleet.
class PeerChecks {
public:
    /// A station has moved if both its median and its distance from the fleet's middle are far from their usual values.
    /// So neither weather that all share nor weather that only the others have is a fault. `leeway` widens the learnt
    /// limit for this report.
    Flag moved(double median, const Standing& standing, double leeway, const CheckSettings& settings);
    /// A station is outside if it lies far beyond the quartiles for several reports, with no others near it.
    /// `leastSpread` is a floor for the spread, for fleets whose stations differ less than they change between reports.
    Flag outside(double median, const Standing& standing, double leastSpread, const CheckSettings& settings);

    double usualMedian() const { return m_usualMedian; }

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_reports, m_usualMedian, m_usualOffset, m_usualDeparture, m_lastingMove, m_reportsOutside);
    }

private:
    Flag movedPast(double limit, double median, double middle) const;

    std::uint64_t m_reports = 0;
    double m_usualMedian = 0;
    /// The usual distance from the fleet's middle, with its sign.
    double m_usualOffset = 0;
    /// The usual difference between that distance and m_usualOffset.
    double m_usualDeparture = 0;
    /// The mean move of the latest reports, with its sign. Weather comes and goes, so a drift shows here first.
    double m_lastingMove = 0;
    std::uint64_t m_reportsOutside = 0;
};

} // namespace tidemark
