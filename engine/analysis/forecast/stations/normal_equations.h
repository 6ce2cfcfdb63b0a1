#pragma once

#include <array>
#include <cstddef>

namespace tidemark {

/// The weighted sums that a least-squares fit needs. It exists for the sizes that the stations' forecast uses.
template <std::size_t Size>
class NormalEquations {
public:
    using Vector = std::array<float, Size>;

    void add(const Vector& inputs, double target, double weight);
    void add(const NormalEquations& other, double share);
    /// Multiplies the weights of all samples so far.
    void fade(double kept);
    double weight() const { return m_weight; }

    struct Ridge {
        /// The pull on each coefficient, as a weight of samples, and as a share of its input's own sum of squares.
        double weight = 0;
        double share = 0;
        /// What the coefficients are pulled towards.
        double towards = 0;
    };
    /// Inputs from number `used` on get no part.
    Vector solve(const Ridge& ridge, std::size_t used = Size) const;

    static double predict(const Vector& coefficients, const Vector& inputs);

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_products, m_withTarget, m_weight);
    }

private:
    /// The lower triangle, column by column.
    std::array<double, Size*(Size + 1) / 2> m_products = {};
    std::array<double, Size> m_withTarget = {};
    double m_weight = 0;
};

} // namespace tidemark
