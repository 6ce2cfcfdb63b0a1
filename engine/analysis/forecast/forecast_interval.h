#pragma once

#include "engine/analysis/running_mean.h"

#include <cmath>
#include <optional>

namespace tidemark {

/// Half the width of a 90% interval, by adaptive conformal prediction. It is a multiple of the recent error, which
/// grows with each miss and shrinks a ninth as much with each hit. So in the long run one forecast in ten misses,
/// however the errors are distributed.
class ForecastInterval {
public:
    double radius() const { return m_usualError * std::exp(m_logMultiple); }

    /// `covered` is whether the forecast's interval held the outcome; empty if the forecast had no interval.
    void learn(double error, std::optional<bool> covered)
    {
        constexpr double errorLookback = 48;
        constexpr double learningRate = 0.12;
        updateMean(m_usualError, error, weightOf(++m_samples, errorLookback));
        // Every interval holds while the series is constant, so without bounds the multiple would shrink without end.
        if (covered) {
            m_logMultiple = std::clamp(m_logMultiple + learningRate * ((*covered ? 0 : 1) - 0.1), -2.0, 5.0);
        }
    }

    std::uint64_t samples() const { return m_samples; }

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_usualError, m_logMultiple, m_samples);
    }

private:
    double m_usualError = 0;
    /// The first value suits normally distributed errors.
    double m_logMultiple = 0.72;
    std::uint64_t m_samples = 0;
};

} // namespace tidemark
