#pragma once

#include "engine/analysis/running_mean.h"

#include <cmath>

namespace tidemark {

/// How far a model's forecast is used: only as far as it has beaten persistence by more than chance would.
class Trust {
public:
    /// From 0 to 1.
    double share() const { return m_share; }

    /// `gain` is by how much the model's error was below that of persistence, in the sample with this number.
    void learn(double gain, std::uint64_t sample)
    {
        constexpr double lookback = 400;
        // Trust grows from none to full between these t-statistics of the gain.
        constexpr double firstTrusted = 0.25;
        constexpr double fullyTrusted = 1.75;
        const double weight = weightOf(sample, lookback);
        updateMean(m_gain, gain, weight);
        updateMean(m_squaredGain, gain * gain, weight);
        // Overlapping forecasts have similar errors, so only about half of them count as independent evidence.
        const double standardError = std::sqrt(std::max(m_squaredGain - m_gain * m_gain, 1e-12) * 2 * weight);
        m_share = std::clamp((m_gain / standardError - firstTrusted) / (fullyTrusted - firstTrusted), 0.0, 1.0);
    }

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_gain, m_squaredGain, m_share);
    }

private:
    double m_gain = 0;
    double m_squaredGain = 0;
    double m_share = 0;
};

} // namespace tidemark
