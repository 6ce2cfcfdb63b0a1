#include "engine/analysis/alerts/alert_dispatcher.h"

#include "engine/analysis/prediction_settings.h"
#include "engine/analysis/rounded_to.h"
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

void AlertDispatcher::setRules(const std::vector<std::string>& rules)
{
    AlertDispatcher next(rules);
    for (Rule& rule : next.m_rules) {
        const auto same = std::ranges::find(m_rules, rule.rule.text, [](const Rule& old) { return old.rule.text; });
        if (same != m_rules.end()) {
            rule = *same;
        }
    }
    *this = std::move(next);
}

std::string AlertDispatcher::bind(const Quantiles& quantiles, const std::vector<std::string>& columns,
                                  std::size_t firstSparse)
{
    m_stationForecastAt =
        static_cast<std::size_t>(std::ranges::find(columns, stationForecastColumns[0]) - columns.begin());
    std::string unbound;
    for (Rule& rule : m_rules) {
        const std::string& name = rule.rule.subject;
        const auto isNamed = [&name](const std::string& c) { return sameName(c, name); };
        const auto column = std::ranges::find_if(columns, isNamed);
        // A predictor may have given an output one of these names, and its rules then mean that.
        const auto output =
            std::ranges::find_if(columns.begin() + static_cast<std::ptrdiff_t>(firstSparse), columns.end(), isNamed);
        if (rule.rule.onStationForecast() && column < output &&
            (output == columns.end() || !rule.rule.station.empty())) {
            rule.subject = Subject::StationForecast;
            rule.position = static_cast<std::size_t>(column - columns.begin());
        } else if (!rule.rule.station.empty()) {
            rule.subject = Subject::Station;
        } else if (const std::optional<std::size_t> quantile = quantileNamed(name, quantiles)) {
            rule.subject = Subject::Quantile;
            rule.position = *quantile;
        } else if (column != columns.end()) {
            rule.position = static_cast<std::size_t>((output != columns.end() ? output : column) - columns.begin());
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
        if (rule.subject == Subject::StationForecast) {
            applyForecastRule(rule, applied, step, row);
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
        rule.forecasts.withdraw(station);
    }
}

void AlertDispatcher::forget(const std::string& station)
{
    for (Rule& rule : m_rules) {
        if (rule.subject == Subject::Station && rule.rule.station == station) {
            rule.watch = {};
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

void AlertDispatcher::applyForecastRule(Rule& rule, const AppliedBatch& applied, std::size_t step,
                                        std::span<const double> row)
{
    const std::string& station = applied.stationOf(step);
    if (!rule.rule.station.empty() && station != rule.rule.station) {
        return;
    }
    if (applied.batch.updates[step].count == 0) {
        rule.forecasts.withdraw(station);
        return;
    }
    const Time clock = applied.steps[step].clock;
    const Forecast forecast{row[m_stationForecastAt], row[m_stationForecastAt + 1], row[m_stationForecastAt + 2]};
    if (const double value = row[rule.position]; rule.forecasts.fires(rule.rule, station, clock, value, forecast)) {
        const double detail = std::min(forecast.upper - forecast.lower, std::abs(value - rule.rule.limit));
        const auto rough = [&](double number) {
            return roundedTo(number, std::max(3, digitsToShow(number, detail, 1)));
        };
        const std::string message = fmt::format(
            "{}: {} is forecast to read {} in {}, between {} and {}", rule.rule.text, station, rough(forecast.value),
            formatDuration(m_stationHorizon), rough(forecast.lower), rough(forecast.upper));
        // Weather reaches many stations within one round of reports.
        raise({rule.rule.text, true, message, {{clock, station, value}}}, TimeBase::Data, clock,
              std::max(shortestStormPeriod, m_stationHorizon / 12));
    }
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

bool AlertDispatcher::hasFired(const std::string& rule, const std::string& station) const
{
    const auto found = std::ranges::find(m_rules, rule, [](const Rule& one) { return one.rule.text; });
    if (found == m_rules.end()) {
        return false;
    }
    return found->subject == Subject::StationForecast ? found->forecasts.hasFired(station) : found->watch.hasFired();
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
            rule.forecasts.restartClock(now);
        }
    }
}

void AlertDispatcher::restart()
{
    m_byData = {};
    for (Rule& rule : m_rules) {
        rule.watch = {};
        rule.forecasts = {};
        rule.stationIsWithdrawn = false;
    }
}

} // namespace tidemark
