#pragma once

#include "engine/analysis/alerts/alert_rule.h"
#include "engine/analysis/alerts/forecast_watch.h"
#include "engine/analysis/alerts/storm_grouper.h"
#include "engine/fleet/applied_batch.h"

namespace tidemark {

/// Applies the rules to every update, and groups their alerts and those of the checks into storms.
class AlertDispatcher {
public:
    /// Alerts by data time are the same in every run, so they are grouped apart from alerts by the wall clock.
    enum class TimeBase { Data, Wall };

    explicit AlertDispatcher(const std::vector<std::string>& rules = {});

    /// A rule that it already has goes on as it is.
    void setRules(const std::vector<std::string>& rules);
    /// Finds each rule's subject. Columns from `firstSparse` on are empty between the runs of a predictor. Returns the
    /// text of a rule whose subject is missing, or "".
    std::string bind(const Quantiles& quantiles, const std::vector<std::string>& columns, std::size_t firstSparse);

    /// Applies the rules to an update's results and to its row of findings.
    void applyRules(const AppliedBatch& applied, std::size_t step, std::span<const double> row, Time wallTime);
    /// Call it when a station has lost its readings without an update. Rules learn of it at the next update, whose
    /// time a replay knows too.
    void withdraw(const std::string& station);
    /// Call it after withdraw() if the station has left the fleet. Its rules can fire again when it is back.
    void forget(const std::string& station);
    /// While live sources send nothing new, the last results still hold, so a rule with `for` can fire. The last two
    /// times are by the wall clock.
    void applyRulesWhileIdle(Time dataClock, Time idleSince, Time wallTime);
    /// Takes note of a rule's alert read from a recording. Returns true if the dispatcher raises that alert itself.
    bool noteRecordedAlert(const Alert& recorded);
    /// Alerts of one cause that come within `period` of the first are a storm.
    void raise(Alert alert, TimeBase base, Time now, Duration period);
    void advance(TimeBase base, Time now) { grouper(base).advance(now, m_ready); }
    void flush(TimeBase base) { grouper(base).flush(m_ready); }
    void releaseHeld() { m_byData.releaseHeld(m_ready); }
    bool dropHeld(const Alert& alert) { return m_byData.dropHeld(alert); }
    /// The text and the storm period of an alert on a station's forecast depend on it.
    void setStationHorizon(Duration horizon) { m_stationHorizon = horizon; }
    /// The alerts to give out. The caller clears the list.
    std::vector<Alert>& ready() { return m_ready; }

    /// Whether the rule has fired for the station or the fleet, and has not cleared.
    bool hasFired(const std::string& rule, const std::string& station) const;
    /// The texts of all rules but those on latency, which depends on the machine.
    std::vector<std::string> rulesOnData() const;
    void restart();
    /// Call it when the data's clock has leapt without time passing.
    void restartClock(Time now);

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_byData);
        for (Rule& rule : m_rules) {
            if (!rule.rule.onLatency()) {
                archive(rule.watch);
            }
            if (!isVersion1(archive) && rule.rule.onStationForecast()) {
                archive(rule.forecasts);
            }
            if (isVersion1(archive) && rule.subject != Subject::Count && !rule.rule.onLatency()) {
                rule.watch.widenLastValue();
            }
        }
    }

private:
    enum class Subject { Missing, Quantile, Count, Latency, Column, SparseColumn, Station, StationForecast };

    struct Rule {
        AlertRule rule;
        Subject subject = Subject::Missing;
        std::size_t position = 0;
        RuleWatch watch = {};
        /// It takes the place of that for a rule on the stations' forecasts.
        ForecastWatch forecasts = {};
        /// When its subject last passed the limit, by the wall clock.
        Time passedAt = {};
        /// An alert can be held back until after its subject has gone.
        bool hasHadSubject = false;
        bool stationIsWithdrawn = false;
    };

    StormGrouper& grouper(TimeBase base) { return base == TimeBase::Data ? m_byData : m_byWall; }
    static double valueOf(const Rule& rule, const AppliedBatch& applied, std::size_t step, std::span<const double> row);
    void follow(Rule& rule, Time clock, double value);
    static Alert alertFor(const Rule& rule, Time time, double level);
    void applyForecastRule(Rule& rule, const AppliedBatch& applied, std::size_t step, std::span<const double> row);
    void applyLatencyRule(Rule& rule, const AppliedBatch& applied, const Step& step, Time wallTime);

    std::vector<Rule> m_rules;
    /// The column of station_forecast, which its bounds follow.
    std::size_t m_stationForecastAt = 0;
    Duration m_stationHorizon{};
    StormGrouper m_byData;
    StormGrouper m_byWall;
    std::vector<Alert> m_ready;
};

/// The period of a rule's storm, and the shortest period of a check's.
inline constexpr Duration shortestStormPeriod = std::chrono::seconds(1);

} // namespace tidemark
