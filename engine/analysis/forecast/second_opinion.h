#pragma once

#include "engine/analysis/running_mean.h"

#include <cmath>

namespace tidemark {

/// Blends the change that a model predicts with another prediction of it, by their recent errors.
class SecondOpinion {
public:
    /// What to add to the model's own change. It is 0 if the other prediction is NaN.
    double correction(double own, double other) const { return std::isnan(other) ? 0 : m_share * (other - own); }

    void learn(double own, double other, double change)
    {
        constexpr double lookback = 100;
        constexpr double sharpness = 4;
        if (std::isnan(other)) {
            return;
        }
        const double ownError = std::abs(change - own);
        const double otherError = std::abs(change - other);
        // Errors count in their recent size, so that one stormy day does not decide the share for weeks.
        updateMean(m_scale, (ownError + otherError) / 2, weightOf(++m_samples, lookback / 4));
        if (m_scale > 0) {
            updateMean(m_ownError, ownError / m_scale, weightOf(m_samples + 20, lookback));
            updateMean(m_otherError, otherError / m_scale, weightOf(m_samples + 20, lookback));
            m_share = 1 / (1 + std::pow((m_otherError + 1e-12) / (m_ownError + 1e-12), sharpness));
        }
    }

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_samples, m_scale, m_ownError, m_otherError, m_share);
    }

private:
    std::uint64_t m_samples = 0;
    double m_scale = 0;
    double m_ownError = 1;
    double m_otherError = 1;
    /// That of the other prediction.
    double m_share = 0.5;
};

} // namespace tidemark
