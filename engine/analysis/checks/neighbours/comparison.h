#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace tidemark {

inline constexpr std::size_t neighbourCount = 12;

/// A station's differences from its neighbours, and what they come to together.
class Comparison {
public:
    struct Summary {
        /// The weighted median of the differences.
        double middle = 0;
        /// The difference that most of the weight reaches, or 0 if that does not have the sign of the middle.
        double agreed = 0;
        /// The weighted mean of the expected differences.
        double expected = 0;
        /// How far the differences lie from their middle, as a weighted median. It is worked out only if there is an
        /// agreed difference, and is otherwise the expected one.
        double disagreement = 0;
        /// By how much the differences are likely to have grown since they were taken, as a weighted mean.
        double sinceThen = 0;

        /// Whether the neighbours agree far better with each other than with the station. That needs nothing learnt.
        bool standsOut() const { return std::abs(agreed) > 8 * disagreement; }
    };

    struct Neighbour {
        double difference = 0;
        /// The size that is expected of it, above 0. The neighbour's weight falls with its square.
        double expected = 0;
        double sinceThen = 0;
        /// In kilometres from the station.
        float east = 0;
        float north = 0;
        bool isFlagged = false;
    };

    void add(const Neighbour& neighbour);
    /// Takes out the part of the differences that a plane through the neighbours explains. Without that, a station at
    /// the edge of the fleet would differ from all of them whenever the weather has a slope.
    void removeSlope();
    /// With fewer than three neighbours, it cannot be told who is wrong.
    bool isEnough() const { return m_count >= 3; }
    /// `dissent` is the share of the weight that may fall short of the agreed difference.
    Summary summarise(double dissent) const;

private:
    using Numbers = std::array<double, neighbourCount>;
    class Ranking;

    Numbers m_differences = {};
    Numbers m_weights = {};
    /// A plane follows one faulty neighbour much further than a median does, so flagged ones have no weight in it.
    Numbers m_planeWeights = {};
    Numbers m_expected = {};
    Numbers m_east = {};
    Numbers m_north = {};
    std::size_t m_count = 0;
    /// Weights are relative to the first one, so that no unit makes them overflow.
    double m_firstExpected = 0;
    double m_total = 0;
    double m_weightedExpected = 0;
    double m_weightedSinceThen = 0;
};

} // namespace tidemark
