#pragma once

#include "engine/analysis/checks/rank_tree.h"

namespace tidemark {

/// Where one station's median lies among those of the fleet.
struct Standing {
    /// With fewer others, a faulty station cannot be told from the rest.
    static constexpr std::uint32_t fewestOthers = 4;

    /// How many of the other stations have a lower median, how many the same, and how many there are.
    std::uint32_t below = 0;
    std::uint32_t tied = 0;
    std::uint32_t others = 0;
    /// Of the other stations' medians. They are 0 unless hasEnoughOthers().
    double lowerQuartile = 0;
    double middle = 0;
    double upperQuartile = 0;

    bool hasEnoughOthers() const { return others >= fewestOthers; }
    double spread() const { return upperQuartile - lowerQuartile; }
    /// From 0 to 100: the share of all medians that are below this one, with those that equal it counted half.
    float percentile() const { return static_cast<float>(50.0 * (2 * below + tied + 1) / (others + 1)); }
    /// Turns a rank among the others into one among all.
    std::uint32_t amongAll(std::uint32_t rank) const { return rank + (rank >= below ? 1 : 0); }
};

/// The stations' current medians in order. It searches and shifts the nodes of its tree whole, with vector
/// instructions, since the turns of a binary search and the length of a shift cannot be predicted.
class FleetRanks {
public:
    /// Puts `median` in the place of `old`, which must be there. NaN stands for none, and has no standing.
    Standing replace(double old, double median);

    /// For a median that is there.
    float percentileOf(double median) const;
    /// Ranks count from 0.
    double at(std::uint32_t rank) const { return m_tree.at(rank); }

private:
    RankTree m_tree;
};

} // namespace tidemark
