#pragma once

#include "engine/core/readings.h"

#include <array>
#include <limits>
#include <map>

namespace tidemark {

/// Whether the value is -99.9, -999, -999.9, -9999 or the like.
bool isNegativeNines(double value);

/// Watches readings for undeclared codes that stand for "missing": usual codes that lie far from all other readings.
/// Its verdicts do not depend on the order of the readings, and its memory does not grow with them.
class CodeSurvey {
public:
    /// Returns whether any of them is negative nines that may be a code.
    bool add(Readings readings);

    /// Whether these negative nines lie far from the other readings.
    bool isFar(double nines) const;
    /// The other usual codes that lie far from the rest. They are true readings too often to be dropped unasked.
    std::vector<double> doubtfulCodes() const;
    /// The usual codes that have been seen near either end of the readings, and how often.
    const std::map<double, std::uint64_t>& candidates() const { return m_candidates; }

private:
    /// The three lowest distinct values in order, with infinities while there are fewer.
    struct Lowest {
        void add(double value);
        /// From the value at this position to the next, or 0.
        double step(std::size_t from) const;

        static constexpr double none = std::numeric_limits<double>::infinity();
        std::array<double, 3> values = {none, none, none};
    };

    template <class Number>
    bool addAll(std::span<const Number> readings);
    bool addNearAnEnd(double reading);
    bool isDoubtful(double code, std::uint64_t count) const;
    bool isMinusOneAmongCounts(std::uint64_t count) const;
    double lowest() const { return m_low.values[0]; }
    double highest() const { return -m_high.values[0]; }

    /// Of the readings that are not usual codes. m_high gets them negated.
    Lowest m_low;
    Lowest m_high;
    bool m_allCounts = true;
    std::uint64_t m_zeros = 0;
    std::map<double, std::uint64_t> m_candidates;
};

} // namespace tidemark
