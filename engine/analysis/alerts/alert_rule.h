#pragma once

#include "engine/core/time.h"

#include <cstdint>
#include <limits>

namespace tidemark {

/// `SUBJECT > LIMIT [for TIME] [clear LEVEL]`, also with `<`, `>=` and `<=`.
struct AlertRule {
    /// With single spaces.
    std::string text;
    /// In lower case: a column of the results, or "latency", whose values are in seconds.
    std::string subject;
    bool above = true;
    bool orEqual = false;
    double limit = 0;
    /// How long the limit must be passed without a break.
    Duration hold{0};
    /// The subject must come back to this before the rule fires again. See RuleWatch for the default.
    std::optional<double> clear;

    bool onLatency() const { return subject == "latency"; }

    /// Throws std::invalid_argument.
    static AlertRule parse(std::string_view text);
};

/// Follows one rule through the values of its subject.
class RuleWatch {
public:
    /// The value and time with which the rule fires, if it does. A result holds until the next, so it may have been
    /// past the limit for long enough just before this one; a latency is over with its update. NaN is no value.
    std::optional<std::pair<Time, double>> next(const AlertRule& rule, Time now, double value);
    /// The same for a result that still stands at this time.
    std::optional<std::pair<Time, double>> stillAt(const AlertRule& rule, Time now);
    /// It has fired by other means.
    void markFired() { m_fired = m_fired || m_past; }

    template <typename Archive>
    void fields(Archive& archive)
    {
        archive(m_past, m_fired, m_since, m_last, m_steps, m_usualStep);
    }

private:
    double clearLevel(const AlertRule& rule) const;

    bool m_past = false;
    bool m_fired = false;
    Time m_since;
    double m_last = std::numeric_limits<double>::quiet_NaN();
    /// Of the changes of the subject.
    std::uint64_t m_steps = 0;
    double m_usualStep = 0;
};

} // namespace tidemark
