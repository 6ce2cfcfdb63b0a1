#include "engine/analysis/alerts/forecast_watch.h"

namespace tidemark {

bool ForecastWatch::fires(const AlertRule& rule, const std::string& station, Time now, double value,
                          const Forecast& forecast)
{
    if (rule.isPassedBy(value)) {
        Excess& excess = m_beyond.try_emplace(station, Excess{now}).first->second;
        excess.since = std::min(excess.since, now);
        const bool isDue = !excess.hasFired && elapsed(excess.since, now) >= rule.hold;
        excess.hasFired = excess.hasFired || isDue;
        return isDue;
    }
    if (const auto found = m_beyond.find(station); found != m_beyond.end()) {
        // A forecast wavers from report to report by a part of its interval.
        const double wavering = (forecast.upper - forecast.lower) / 4;
        // That of a count stops at 0, so it must be able to clear by then.
        const bool mayBeCount = rule.above && forecast.lower >= 0 && rule.limit >= 0;
        const double margin = mayBeCount ? std::min(wavering, rule.limit / 2) : wavering;
        const double level = rule.clear.value_or(rule.above ? rule.limit - margin : rule.limit + margin);
        if (!found->second.hasFired || (rule.above ? value <= level : value >= level)) {
            m_beyond.erase(found);
        }
    }
    return false;
}

void ForecastWatch::restartClock(Time now)
{
    for (auto& [station, excess] : m_beyond) {
        excess.since = now;
    }
}

} // namespace tidemark
