#pragma once

#include "engine/analysis/alerts/alert_rule.h"

#include <map>

namespace tidemark {

/// Decides when a rule on the stations' forecasts fires. Each station passes the limit, and clears, by itself.
class ForecastWatch {
public:
    /// Call it for each update of a station that the rule watches. `value` is the rule's subject.
    bool fires(const AlertRule& rule, const std::string& station, Time now, double value, const Forecast& forecast);
    bool hasFired(const std::string& station) const
    {
        return m_beyond.contains(station) && m_beyond.at(station).hasFired;
    }
    /// Call it when the station has lost its readings.
    void withdraw(const std::string& station) { m_beyond.erase(station); }
    /// Call it when the clock has leapt without time passing.
    void restartClock(Time now);

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_beyond);
    }

private:
    struct Excess {
        Time since;
        bool hasFired = false;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(since, hasFired);
        }
    };

    /// The stations that are beyond the limit, or have fired and not yet cleared.
    std::map<std::string, Excess> m_beyond;
};

} // namespace tidemark
