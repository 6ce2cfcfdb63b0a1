#include "engine/analysis/forecast/ridge_regression.h"

#include "engine/analysis/running_mean.h"

#include <cmath>
#include <numeric>

namespace tidemark {
namespace {

constexpr double sampleLookback = 1000;
constexpr double errorLookback = 48;
/// The pull towards zero is worth this many samples.
constexpr double ridge = 3;

} // namespace

double RidgeRegression::predict(std::span<const double> inputs) const
{
    return std::inner_product(inputs.begin(), inputs.end(), m_coefficients.begin(), 0.0);
}

void RidgeRegression::learn(std::span<const double> inputs, std::size_t inTargetsUnit, double target)
{
    const double error = std::abs(target - predict(inputs));
    updateMean(m_usualError, error, weightOf(++m_samples, errorLookback));
    const double weight = error > m_usualError / 2 ? m_usualError / 2 / error : 1; // Huber's weight
    const double kept = 1 - weightOf(m_samples, sampleLookback);
    for (std::size_t row = 0; row < inputs.size(); ++row) {
        for (std::size_t column = 0; column <= row; ++column) {
            m_products[row][column] = kept * m_products[row][column] + weight * inputs[row] * inputs[column];
        }
        m_withTarget[row] = kept * m_withTarget[row] + weight * inputs[row] * target;
    }
    m_weight = kept * m_weight + weight;
    m_squaredTargets = kept * m_squaredTargets + weight * target * target;
    solve(inputs.size(), inTargetsUnit);
}

/// Solves by Cholesky's method. The ridge keeps the matrix positive definite. It has a floor, or an input that has so
/// far been near zero would get a huge coefficient.
void RidgeRegression::solve(std::size_t size, std::size_t inTargetsUnit)
{
    std::array<Vector, mostInputs> lower = {};
    Vector inverse = {};
    Vector forward = {};
    const auto dot = [](const Vector& a, const Vector& b, std::size_t count) {
        return std::inner_product(a.data(), a.data() + count, b.data(), 0.0);
    };
    for (std::size_t row = 0; row < size; ++row) {
        for (std::size_t column = 0; column < row; ++column) {
            lower[row][column] = (m_products[row][column] - dot(lower[row], lower[column], column)) * inverse[column];
        }
        const double own = m_products[row][row];
        const double floor = 0.01 * (row < inTargetsUnit ? m_squaredTargets : m_weight);
        const double pivot = own + std::max(own, floor) * ridge / m_weight - dot(lower[row], lower[row], row);
        inverse[row] = pivot > 1e-200 ? 1 / std::sqrt(pivot) : 0;
        forward[row] = (m_withTarget[row] - dot(lower[row], forward, row)) * inverse[row];
    }
    for (std::size_t row = size; row-- > 0;) {
        double rest = forward[row];
        for (std::size_t later = row + 1; later < size; ++later) {
            rest -= lower[later][row] * m_coefficients[later];
        }
        m_coefficients[row] = rest * inverse[row];
    }
}

} // namespace tidemark
