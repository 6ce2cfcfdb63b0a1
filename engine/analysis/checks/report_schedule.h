#pragma once

#include "engine/core/time.h"

#include <array>
#include <cstdint>

namespace tidemark {

/// Learns from the intervals between a station's reports which of them are gaps, where reports are missing.
///
/// If the station reports at a period, a gap is an interval that is nearer to two periods than to one. If it reports at
/// irregular times, no single report can be missed, and a gap is an interval far longer than its long ones. An
/// interval that recurs in a fixed cycle, as a weekend does, is no gap.
class ReportSchedule {
public:
    /// As after two such intervals, or none if `seconds` is not a length.
    static ReportSchedule withPeriod(double seconds);

    /// Takes the time from one report to the next. If it is negative, the station's clock was set, and it is ignored.
    void add(Duration interval);

    /// A step back is a gap too, since the time that really passed is not known.
    bool isGap(Duration interval) const { return interval < Duration::zero() || toSeconds(interval) > m_longest; }
    /// The period, or else the mean of the intervals that are no gaps. It is 0 until there have been two intervals.
    double usualSeconds() const { return m_usual; }

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_count, m_usual, m_longest, m_previous, m_alike, m_intervals);
    }

private:
    static constexpr std::size_t intervalsKept = 32;

    void estimate();

    std::uint64_t m_count = 0;
    /// All lengths are in seconds.
    float m_usual = 0;
    /// The longest interval that is no gap. At first it is a year: more than that is an unset clock being set.
    float m_longest = 367.0F * 86'400;
    float m_previous = 0;
    /// How many intervals in a row, up to the last, were about as long as each other.
    std::uint32_t m_alike = 0;
    /// The latest intervals, as a ring.
    std::array<float, intervalsKept> m_intervals = {};
};

} // namespace tidemark
