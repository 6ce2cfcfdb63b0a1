#pragma once

#include "engine/analysis/running_mean.h"

#include <cmath>
#include <optional>

namespace tidemark {

/// Half the width of a 90% interval, by adaptive conformal prediction: a multiple of the recent error that grows with
/// each miss and shrinks with each hit, nine times less. Over time it misses one in ten, whatever the errors are like.
class ForecastInterval {
public:
    double radius() const { return m_usualError * std::exp(m_logMultiple); }

    /// `covered` is whether the interval that went with that forecast held the outcome, if it had one.
    void learn(double error, std::optional<bool> covered)
    {
        constexpr double errorsRemembered = 48;
        constexpr double pace = 0.12;
        follow(m_usualError, error, weightOf(++m_samples, errorsRemembered));
        // The bounds keep a constant stretch, in which every interval holds, from winding it down without end.
        if (covered) {
            m_logMultiple = std::clamp(m_logMultiple + pace * ((*covered ? 0 : 1) - 0.1), -2.0, 5.0);
        }
    }

    std::uint64_t samples() const { return m_samples; }

private:
    double m_usualError = 0;
    /// It starts at what suits normal errors.
    double m_logMultiple = 0.72;
    std::uint64_t m_samples = 0;
};

} // namespace tidemark
