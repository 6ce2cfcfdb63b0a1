#pragma once

#include "engine/core/time.h"

#include <array>
#include <cmath>
#include <cstdint>

namespace tidemark {

/// A time as a count of equal steps since the epoch, and a share of the next one.
struct GridTime {
    std::int64_t step = 0;
    double share = 0;

    static GridTime of(Time time, Duration length)
    {
        const Duration since = time.time_since_epoch();
        const std::int64_t before = since % length < Duration::zero() ? 1 : 0;
        const Duration into = since % length + before * length;
        return {since / length - before, static_cast<double>(into.count()) / static_cast<double>(length.count())};
    }

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(step, share);
    }
};

/// A station's values at the latest `Size` steps, interpolated between its reports.
template <std::size_t Size>
class RegularGrid {
public:
    /// The past is then all of this value.
    void start(GridTime now, double value)
    {
        m_values.fill(value);
        m_now = now;
        m_value = value;
    }

    /// Calls `onStep(step, value)` for each step that has passed, or for the last `Size`. The time must not go back.
    void advance(GridTime now, double value, const auto& onStep)
    {
        const double gap = static_cast<double>(now.step - m_now.step) + (now.share - m_now.share);
        for (std::int64_t step = std::max(m_now.step, now.step - std::int64_t{Size}) + 1; step <= now.step; ++step) {
            const double shareLeft = (static_cast<double>(now.step - step) + now.share) / gap;
            onStep(step, m_values[indexOf(step)] = value + shareLeft * (m_value - value));
        }
        m_now = now;
        m_value = value;
    }

    GridTime now() const { return m_now; }
    double value() const { return m_value; }
    double at(std::int64_t step) const { return m_values[indexOf(step)]; }
    /// The value from 1 to `Size` - 1 steps before the last report.
    double ago(std::int64_t steps) const { return between(m_now.step - steps, m_now.share); }
    /// The same for any number of steps, even 0 or a fraction.
    double ago(double steps) const
    {
        const double ahead = m_now.share - steps;
        if (ahead > 0) {
            return at(m_now.step) + ahead / m_now.share * (m_value - at(m_now.step));
        }
        const auto whole = static_cast<std::int64_t>(-ahead) + 1;
        return between(m_now.step - whole, ahead + static_cast<double>(whole));
    }

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_now, m_value, m_values);
    }

private:
    static_assert((Size & (Size - 1)) == 0, "steps before the epoch must wrap around too");
    static std::size_t indexOf(std::int64_t step) { return static_cast<std::size_t>(step) % Size; }
    double between(std::int64_t step, double share) const { return at(step) + share * (at(step + 1) - at(step)); }

    GridTime m_now;
    double m_value = 0;
    std::array<double, Size> m_values = {};
};

} // namespace tidemark
