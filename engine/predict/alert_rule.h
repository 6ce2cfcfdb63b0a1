#pragma once

#include "timestamp.h"

#include <cstdint>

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
    /// The subject must come back to this before the rule fires again. It is 2% short of the limit unless given.
    double clear = 0;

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

    template <typename Archive>
    void fields(Archive& archive)
    {
        archive(m_past, m_fired, m_since, m_last);
    }

private:
    bool m_past = false;
    bool m_fired = false;
    Time m_since;
    double m_last = 0;
};

} // namespace tidemark
