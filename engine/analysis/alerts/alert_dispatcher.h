#pragma once

#include "engine/analysis/alerts/alert_rule.h"
#include "engine/analysis/alerts/storm_grouper.h"
#include "engine/fleet/applied_batch.h"

namespace tidemark {

/// Follows the rules through every update, and groups their alerts and those of the checks.
class AlertDispatcher {
public:
    /// Alerts by data time come out the same in every run. Those by the wall clock are kept apart from them.
    enum class TimeBase { Data, Wall };

    explicit AlertDispatcher(const std::vector<std::string>& rules = {});

    /// Finds the rules' subjects. Columns from `firstSparse` on are empty between the runs of a predictor.
    /// Returns the text of a rule whose subject is missing, or nothing.
    std::string bind(const Quantiles& quantiles, const std::vector<std::string>& columns, std::size_t firstSparse);

    /// For an update: tries the rules on its results and its row of findings.
    void follow(const AppliedBatch& applied, std::size_t step, std::span<const float> row);
    /// While live sources send nothing, the last results stand, and `dataTime` is how far their clock will have come.
    void followLull(Time dataTime, Time wallTime);
    /// Takes note of a rule's alert in a recording. True if it raises that one itself.
    bool absorb(const Alert& recorded);
    /// Alerts of one cause that come within `window` of each other are a storm.
    void raise(Alert alert, TimeBase clock, Time now, Duration window);
    void advance(TimeBase clock, Time now) { grouper(clock).advance(now, m_ready); }
    void flush(TimeBase clock) { grouper(clock).flush(m_ready); }
    /// The caller empties it.
    std::vector<Alert>& ready() { return m_ready; }

    /// The texts of the rules that do not depend on the machine.
    std::vector<std::string> rulesOnData() const;
    void restart();

    template <typename Archive>
    void fields(Archive& archive)
    {
        archive(m_byData);
        for (Rule& rule : m_rules) {
            if (!rule.rule.onLatency()) {
                archive(rule.watch);
            }
        }
    }

private:
    enum class Subject { Missing, Quantile, Count, Latency, Column, SparseColumn };

    struct Rule {
        AlertRule rule;
        Subject subject = Subject::Missing;
        std::size_t at = 0;
        RuleWatch watch = {};
    };

    StormGrouper& grouper(TimeBase clock) { return clock == TimeBase::Data ? m_byData : m_byWall; }
    static Alert alertFor(const Rule& rule, Time time, double level);
    void followLatency(Rule& rule, const AppliedBatch& applied, const Step& step);

    std::vector<Rule> m_rules;
    StormGrouper m_byData;
    StormGrouper m_byWall;
    std::vector<Alert> m_ready;
};

/// The least window of a storm, and that of all rules.
inline constexpr Duration shortestStorm = std::chrono::seconds(1);

/// The wall clock as a Time, for what works with either clock. It has no meaning as a date.
inline Time asTime(Instant instant)
{
    return Time(instant.time_since_epoch());
}

} // namespace tidemark
