#include "engine/analysis/forecast/stations/normal_equations.h"

#include "engine/analysis/forecast/stations/pooled_model.h"

#include <Eigen/Cholesky>

namespace tidemark {

template <std::size_t Size>
void NormalEquations<Size>::add(const Vector& inputs, double target, double weight)
{
    std::array<double, Size> wide = {};
    std::ranges::copy(inputs, wide.begin());
    double* product = m_products.data();
    for (std::size_t column = 0; column < Size; product += Size - column++) {
        const double weighted = weight * wide[column];
        if (weighted == 0) { // A fleet may have no positions or no week.
            continue;
        }
        for (std::size_t row = column; row < Size; ++row) {
            product[row - column] += weighted * wide[row];
        }
        m_withTarget[column] += weighted * target;
    }
    m_weight += weight;
}

template <std::size_t Size>
void NormalEquations<Size>::add(const NormalEquations& other, double share)
{
    const auto sum = [share](double own, double others) { return own + share * others; };
    std::ranges::transform(m_products, other.m_products, m_products.begin(), sum);
    std::ranges::transform(m_withTarget, other.m_withTarget, m_withTarget.begin(), sum);
    m_weight = sum(m_weight, other.m_weight);
}

template <std::size_t Size>
void NormalEquations<Size>::fade(double kept)
{
    // A sum that is no longer added to would become subnormal, and slow.
    const auto faded = [kept](double sum) { return std::abs(sum) < 1e-100 ? 0 : sum * kept; };
    std::ranges::transform(m_products, m_products.begin(), faded);
    std::ranges::transform(m_withTarget, m_withTarget.begin(), faded);
    m_weight = faded(m_weight);
}

template <std::size_t Size>
NormalEquations<Size>::Vector NormalEquations<Size>::solve(const Ridge& ridge, std::size_t used) const
{
    using Matrix = Eigen::Matrix<double, Size, Size>;
    Matrix products = Matrix::Zero();
    Eigen::Vector<double, Size> withTarget = Eigen::Vector<double, Size>::Zero();
    const double* product = m_products.data();
    for (std::size_t column = 0; column < Size; product += Size - column++) {
        const auto at = static_cast<Eigen::Index>(column);
        if (column < used) {
            std::copy_n(product, used - column, &products(at, at));
            withTarget(at) = m_withTarget[column] + ridge.weight * ridge.towards;
        }
        products(at, at) += ridge.weight + ridge.share * products(at, at);
    }
    Vector coefficients = {};
    if (const Eigen::LLT<Eigen::Ref<Matrix>> factors(products); factors.info() == Eigen::Success) {
        factors.solveInPlace(withTarget);
        Eigen::Map<Eigen::Vector<float, Size>>(coefficients.data()) = withTarget.template cast<float>();
    }
    return coefficients;
}

template <std::size_t Size>
double NormalEquations<Size>::predict(const Vector& coefficients, const Vector& inputs)
{
    using View = Eigen::Map<const Eigen::Vector<float, Size>>;
    return static_cast<double>(View(coefficients.data()).dot(View(inputs.data())));
}

template class NormalEquations<inputCount>;
template class NormalEquations<PooledModel::members>;
template class NormalEquations<stationsOwnInputs + 1>;

} // namespace tidemark
