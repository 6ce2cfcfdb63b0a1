#include "engine/analysis/checks/neighbours/comparison.h"

#include <Eigen/LU>

#include <algorithm>
#include <bit>
#include <cmath>

namespace tidemark {

/// Weighted numbers in order.
class Comparison::Ranking {
public:
    /// It counts the numbers before each one, since the branches of a sort cannot be predicted. It compares short keys,
    /// several at once, so numbers that agree in five digits may be in either order.
    Ranking(const Numbers& numbers, const Numbers& weights, std::size_t count) : m_count(count)
    {
        std::array<std::int32_t, neighbourCount> keys = {};
        for (std::size_t i = 0; i < neighbourCount; ++i) {
            const auto high = static_cast<std::int32_t>(std::bit_cast<std::int64_t>(numbers[i]) >> 32);
            const std::int32_t ordered = i < count ? high ^ ((high >> 31) & INT32_MAX) : INT32_MAX;
            keys[i] = (ordered & ~15) | static_cast<std::int32_t>(i);
        }
        using Four = std::int32_t __attribute__((vector_size(16)));
        const auto fours = std::bit_cast<std::array<Four, neighbourCount / 4>>(keys);
        std::array<Four, neighbourCount / 4> counts = {};
        for (const std::int32_t key : keys) {
            for (std::size_t i = 0; i < fours.size(); ++i) {
                counts[i] -= key < fours[i]; // A lane in which it is true holds -1.
            }
        }
        const auto places = std::bit_cast<std::array<std::int32_t, neighbourCount>>(counts);
        for (std::size_t i = 0; i < neighbourCount; ++i) {
            m_numbers[places[i]] = numbers[i];
            m_centres[places[i]] = weights[i];
        }
        double before = 0;
        for (std::size_t i = 0; i < neighbourCount; ++i) {
            const double weight = m_centres[i];
            m_centres[i] = before + weight / 2;
            before += weight;
        }
    }

    /// The number that has this much weight below it. It interpolates between the centres of their weights.
    double at(double weight) const
    {
        std::size_t above = 0;
        for (const double centre : m_centres) { // Those past the count have no weight, and so lie at the very end.
            above += centre < weight ? 1 : 0;
        }
        if (above == 0 || above >= m_count) {
            return m_numbers[above == 0 ? 0 : m_count - 1];
        }
        const double share = (weight - m_centres[above - 1]) / (m_centres[above] - m_centres[above - 1]);
        return m_numbers[above - 1] + share * (m_numbers[above] - m_numbers[above - 1]);
    }

private:
    std::size_t m_count;
    Numbers m_numbers = {};
    Numbers m_centres = {};
};

void Comparison::add(const Neighbour& neighbour)
{
    constexpr double trustInTheFlagged = 0.2;
    m_firstExpected = m_count == 0 ? neighbour.expected : m_firstExpected;
    const double closeness = std::clamp(m_firstExpected / neighbour.expected, 1e-6, 1e6);
    const double weight = (neighbour.isFlagged ? trustInTheFlagged : 1) * closeness * closeness;
    m_differences[m_count] = neighbour.difference;
    m_weights[m_count] = weight;
    m_planeWeights[m_count] = neighbour.isFlagged ? 0 : weight;
    m_expected[m_count] = neighbour.expected;
    m_east[m_count] = static_cast<double>(neighbour.east);
    m_north[m_count++] = static_cast<double>(neighbour.north);
    m_total += weight;
    m_weightedExpected += weight * neighbour.expected;
    m_weightedSinceThen += weight * neighbour.sinceThen;
}

void Comparison::removeSlope()
{
    double total = 0;
    Eigen::Vector3d sums = Eigen::Vector3d::Zero();
    Eigen::Matrix<double, 2, 3> products = Eigen::Matrix<double, 2, 3>::Zero();
    for (std::size_t i = 0; i < m_count; ++i) {
        const Eigen::Vector3d point(m_east[i], m_north[i], m_differences[i]);
        const Eigen::Vector3d weighted = m_planeWeights[i] * point;
        total += m_planeWeights[i];
        sums += weighted;
        products += weighted.head<2>() * point.transpose();
    }
    if (!isEnough() || total == 0) {
        return;
    }
    sums *= 1 / total;
    products *= 1 / total;
    // The slope is damped where the neighbours lie close together, or all in one direction.
    constexpr double dampingKilometres = 100;
    const double ridge = dampingKilometres * dampingKilometres + 0.1 * products.leftCols<2>().trace();
    products -= sums.head<2>() * sums.transpose();
    const Eigen::Vector2d slope =
        (products.leftCols<2>() + ridge * Eigen::Matrix2d::Identity()).inverse() * products.col(2);
    for (std::size_t i = 0; i < m_count; ++i) {
        const double most = 3 * m_expected[i]; // A faulty neighbour may not have been flagged yet.
        m_differences[i] -= std::max(-most, std::min(most, slope.x() * m_east[i] + slope.y() * m_north[i]));
    }
}

Comparison::Summary Comparison::summarise(double dissent) const
{
    const Ranking differences(m_differences, m_weights, m_count);
    const double middle = differences.at(m_total / 2);
    const double reached = differences.at(m_total * (middle > 0 ? dissent : 1 - dissent));
    const double expected = m_weightedExpected / m_total;
    Summary summary{middle, 0, expected, expected, m_weightedSinceThen / m_total};
    if ((reached > 0) == (middle > 0)) {
        Numbers distances = {};
        std::ranges::transform(m_differences, distances.begin(),
                               [middle](double one) { return std::abs(one - middle); });
        summary.agreed = reached;
        summary.disagreement = Ranking(distances, m_weights, m_count).at(m_total / 2);
    }
    return summary;
}

} // namespace tidemark
