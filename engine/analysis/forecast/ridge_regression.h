#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace tidemark {

/// Online least squares that forgets slowly, shrinks towards zero while it has seen little, and gives large errors
/// less weight, so that it aims at the absolute error. It does not depend on the unit of its target.
class RidgeRegression {
public:
    static constexpr std::size_t mostInputs = 12;

    /// Every call must pass the same kinds of inputs. The first `inTargetsUnit` are in the target's unit, and the rest
    /// are of about size 1.
    void learn(std::span<const double> inputs, std::size_t inTargetsUnit, double target);
    double predict(std::span<const double> inputs) const;

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_products, m_withTarget, m_coefficients, m_weight, m_squaredTargets, m_usualError, m_samples);
    }

private:
    using Vector = std::array<double, mostInputs>;

    void solve(std::size_t size, std::size_t inTargetsUnit);

    /// Weighted sums of products: of the inputs with each other (the lower triangle), and with the target.
    std::array<Vector, mostInputs> m_products = {};
    Vector m_withTarget = {};
    Vector m_coefficients = {};
    double m_weight = 0;
    double m_squaredTargets = 0;
    double m_usualError = 0;
    std::uint64_t m_samples = 0;
};

} // namespace tidemark
