#include "engine/analysis/alerts/alert_dispatcher.h"

#include "engine/analysis/prediction_settings.h"
#include "engine/core/text.h"
#include "engine/fleet/median_of.h"

#include <fmt/format.h>

#include <cmath>

namespace tidemark {
namespace {

Alert alertOf(const AlertRule& rule, Time time, double value, const std::string& shown)
{
    return {
        rule.text, true, fmt::format("{}: {} is {}", rule.text, rule.subject, shown), {{time, rule.station, value}}};
}

} // namespace

AlertDispatcher::AlertDispatcher(const std::vector<std::string>& rules)
{
    for (const std::string& text : rules) {
        AlertRule rule = AlertRule::parse(text);
        if (std::ranges::none_of(m_rules, [&rule](const Rule& other) { return other.rule.text == rule.text; })) {
            m_rules.push_back({std::move(rule)});
        }
    }
}

std::string AlertDispatcher::bind(const Quantiles& quantiles, const std::vector<std::string>& columns,
                                  std::size_t firstSparse)
{
    std::string unbound;
    for (Rule& rule : m_rules) {
        const std::string& name = rule.rule.subject;
        const auto column = std::ranges::find_if(columns, [&name](const std::string& c) { return sameName(c, name); });
        if (!rule.rule.station.empty()) {
            rule.subject = Subject::Station;
        } else if (const std::optional<std::size_t> quantile = quantileNamed(name, quantiles)) {
            rule.subject = Subject::Quantile;
            rule.position = *quantile;
        } else if (column != columns.end()) {
            rule.position = static_cast<std::size_t>(column - columns.begin());
            rule.subject = rule.position < firstSparse ? Subject::Column : Subject::SparseColumn;
        } else {
            rule.subject = name == "count"         ? Subject::Count
                           : rule.rule.onLatency() ? Subject::Latency
                                                   : Subject::Missing;
        }
        rule.hasHadSubject = rule.hasHadSubject || rule.subject != Subject::Missing;
        unbound = rule.subject == Subject::Missing ? rule.rule.text : unbound;
    }
    return unbound;
}

void AlertDispatcher::applyRules(const AppliedBatch& applied, std::size_t step, std::span<const double> row,
                                 Time wallTime)
{
    const Time clock = applied.steps[step].clock;
    for (Rule& rule : m_rules) {
        if (rule.subject == Subject::Latency) {
            applyLatencyRule(rule, applied, applied.steps[step], wallTime);
            continue;
        }
        if (rule.subject == Subject::Missing ||
            (rule.subject == Subject::SparseColumn && std::isnan(row[rule.position]))) {
            continue;
        }
        if (std::exchange(rule.stationIsWithdrawn, false)) {
            follow(rule, clock, std::numeric_limits<double>::quiet_NaN());
        }
        rule.passedAt = rule.watch.isBeyondLimit() ? rule.passedAt : wallTime;
        follow(rule, clock, valueOf(rule, applied, step, row));
    }
}

double AlertDispatcher::valueOf(const Rule& rule, const AppliedBatch& applied, std::size_t step,
                                std::span<const double> row)
{
    switch (rule.subject) {
    case Subject::Count:
        return static_cast<double>(applied.results.counts[step]);
    case Subject::Quantile:
        return applied.results.quantiles(step).value(rule.position);
    case Subject::Station: {
        if (applied.stationOf(step) != rule.rule.station) { // Its value stands until its next update.
            return rule.watch.lastValue();
        }
        const Readings readings = applied.batch.readingsOf(applied.batch.updates[step]);
        return readings.empty() ? std::numeric_limits<double>::quiet_NaN() : medianOf(readings);
    }
    default:
        return row[rule.position];
    }
}

void AlertDispatcher::follow(Rule& rule, Time clock, double value)
{
    if (const auto firing = rule.watch.next(rule.rule, clock, value)) {
        raise(alertFor(rule, firing->first, firing->second), TimeBase::Data, clock, shortestStormPeriod);
    }
}

void AlertDispatcher::withdraw(const std::string& station)
{
    for (Rule& rule : m_rules) {
        if (rule.subject == Subject::Station && rule.rule.station == station) {
            rule.stationIsWithdrawn = true;
        }
    }
}

Alert AlertDispatcher::alertFor(const Rule& rule, Time time, double level)
{
    return alertOf(rule.rule, time, level, fmt::to_string(level));
}

void AlertDispatcher::applyRulesWhileIdle(Time dataClock, Time idleSince, Time wallTime)
{
    for (Rule& rule : m_rules) {
        const Duration idle = elapsed(std::max(idleSince, rule.passedAt), wallTime);
        if (idle < shortestStormPeriod) {
            continue;
        }
        if (const auto firing = rule.watch.whileIdle(rule.rule, laterBy(dataClock, idle))) {
            raise(alertFor(rule, firing->first, firing->second), TimeBase::Wall, wallTime, shortestStormPeriod);
        }
    }
}

bool AlertDispatcher::noteRecordedAlert(const Alert& recorded)
{
    const auto same = std::ranges::find(m_rules, recorded.cause, [](const Rule& rule) { return rule.rule.text; });
    if (same != m_rules.end() && recorded.live) {
        same->watch.markFired();
    }
    return same != m_rules.end() && same->hasHadSubject && !recorded.live;
}

void AlertDispatcher::applyLatencyRule(Rule& rule, const AppliedBatch& applied, const Step& step, Time wallTime)
{
    const Time now(applied.answered.time_since_epoch());
    const double seconds = toSeconds(applied.answered - step.since);
    if (step.isUpdate() && rule.watch.next(rule.rule, now, seconds)) {
        raise(alertOf(rule.rule, step.clock, roundedToFloat(seconds), fmt::format("{:.3f} ms", seconds * 1000)),
              TimeBase::Wall, wallTime, shortestStormPeriod);
    }
}

void AlertDispatcher::raise(Alert alert, TimeBase base, Time now, Duration period)
{
    alert.live = base == TimeBase::Wall;
    grouper(base).add(std::move(alert), now, period, m_ready);
}

std::vector<std::string> AlertDispatcher::rulesOnData() const
{
    std::vector<std::string> texts;
    for (const Rule& rule : m_rules) {
        if (!rule.rule.onLatency()) {
            texts.push_back(rule.rule.text);
        }
    }
    return texts;
}

void AlertDispatcher::restartClock(Time now)
{
    flush(TimeBase::Data);
    for (Rule& rule : m_rules) {
        if (!rule.rule.onLatency()) {
            rule.watch.restartClock(now);
        }
    }
}

void AlertDispatcher::restart()
{
    m_byData = {};
    for (Rule& rule : m_rules) {
        rule.watch = {};
        rule.stationIsWithdrawn = false;
    }
}

} // namespace tidemark
