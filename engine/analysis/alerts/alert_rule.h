#pragma once

#include "engine/analysis/channel_scope.h"
#include "engine/analysis/forecast/forecast.h"
#include "engine/core/precision.h"
#include "engine/core/time.h"

#include <algorithm>
#include <cstdint>
#include <limits>

namespace tidemark {

/// `SUBJECT [of VARIABLE] [in GROUP] > LIMIT [for TIME] [clear LEVEL]`, also with `<`, `>=` and `<=`. In place of the
/// subject and its scope there may be `STATION's VARIABLE`, `STATION's value` or `STATION's forecast [of VARIABLE]`.
struct AlertRule {
    /// The rule as written, with single spaces between its words.
    std::string text;
    /// In lower case: a column of the results, or "latency", whose values are in seconds.
    std::string subject;
    ChannelScope scope = {};
    /// If it is not empty, the subject is this station's value, or one of stationForecastColumns.
    std::string station = {};
    bool above = true;
    bool orEqual = false;
    double limit = 0;
    /// How long the limit must be passed without a break.
    Duration hold{0};
    /// The subject must come back to this before the rule fires again. See RuleWatch for the default.
    std::optional<double> clear;
    /// The default is no further from the limit than this.
    double furthestClear = 0;

    bool onLatency() const { return subject == "latency"; }
    bool onStationForecast() const { return std::ranges::count(stationForecastColumns, subject) > 0; }
    /// NaN never is.
    bool isPassedBy(double value) const
    {
        return (above ? value > limit : value < limit) || (orEqual && value == limit);
    }

    /// Throws std::invalid_argument.
    static AlertRule parse(std::string_view text);
};

/// Decides from the successive values of a rule's subject when the rule fires.
class RuleWatch {
public:
    /// Returns the time and value at which the rule fires, if it does. A result holds until the next update, so the
    /// previous value may have been beyond the limit for long enough; a latency does not hold. NaN is never beyond.
    std::optional<std::pair<Time, double>> next(const AlertRule& rule, Time now, double value);
    /// Like next(), for a time at which the last value still holds.
    std::optional<std::pair<Time, double>> whileIdle(const AlertRule& rule, Time now);
    double lastValue() const { return m_last; }
    bool isBeyondLimit() const { return m_beyondLimit; }
    /// From when it fires until it clears.
    bool hasFired() const { return m_fired; }
    /// Call it when the clock has leapt without time passing.
    void restartClock(Time now) { m_since = now; }
    /// Notes that a recording holds the rule's alert, so that the rule does not fire again until it has cleared.
    void markFired() { m_fired = m_fired || m_beyondLimit; }
    /// Version 1 of the saved state has a float32 reading as the double that a cast gives.
    void widenLastValue() { m_last = roundedToFloat(m_last); }

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_beyondLimit, m_fired, m_since, m_last, m_changes, m_usualChange);
    }

private:
    double clearLevel(const AlertRule& rule) const;

    bool m_beyondLimit = false;
    bool m_fired = false;
    Time m_since;
    double m_last = std::numeric_limits<double>::quiet_NaN();
    /// How often the subject has changed, and the mean size of its recent changes.
    std::uint64_t m_changes = 0;
    double m_usualChange = 0;
};

} // namespace tidemark
