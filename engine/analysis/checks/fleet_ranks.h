#pragma once

#include "engine/analysis/checks/rank_tree.h"
#include "engine/core/batch.h"

#include <algorithm>
#include <cmath>

namespace tidemark {

/// Where one station's median lies among those of the fleet.
struct Standing {
    /// From 0 to 100: the share of all medians that are below this one, with those that equal it counted half.
    float percentile = std::numeric_limits<float>::quiet_NaN();
    /// With fewer than four others, a faulty station cannot be told from the rest, and all that follows is 0.
    bool hasEnoughOthers = false;
    /// Of the other stations' medians.
    double lowerQuartile = 0;
    double middle = 0;
    double upperQuartile = 0;
    /// How far the station lies beyond all the others or, in a large fleet, beyond all but a few. It is 0 unless the
    /// station is far out by spread().
    double isolation = 0;

    double spread() const { return upperQuartile - lowerQuartile; }
    /// By Tukey's fence, for quartiles that are this far apart.
    bool isFarOut(double median, double apart) const
    {
        return std::max(lowerQuartile - median, median - upperQuartile) > 3 * apart;
    }
};

/// The stations' current medians in order. It searches and shifts the nodes of its tree whole, with vector
/// instructions, since the turns of a binary search and the length of a shift cannot be predicted.
class FleetRanks {
public:
    /// A station whose median is NaN holds no readings, and has no standing.
    Standing set(StationId id, double median);
    float percentileOf(StationId id) const;
    /// The median of all the medians, or NaN if there are none.
    double middle() { return m_tree.size() > 0 ? m_tree.at(m_tree.size() / 2, RankTree::Landmark::Middle) : NAN; }

private:
    RankTree m_tree;
    std::vector<double> m_medians;
};

} // namespace tidemark
