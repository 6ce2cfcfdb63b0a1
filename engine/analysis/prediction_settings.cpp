#include "engine/analysis/prediction_settings.h"

#include "engine/analysis/alerts/alert_rule.h"
#include "engine/analysis/checks/check_settings.h"
#include "engine/core/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <span>
#include <stdexcept>

namespace tidemark {
namespace {

constexpr std::size_t mostRules = 100;

bool isAmong(std::string_view name, std::span<const std::string_view> names)
{
    return std::ranges::any_of(names, [name](std::string_view other) { return sameName(name, other); });
}

bool looksLikeQuantile(std::string_view name)
{
    return name.size() > 1 && (name[0] == 'p' || name[0] == 'P') && parseNumber(name.substr(1));
}

/// `NAME [of VARIABLE] [in GROUP]=LIMITS`, taken apart.
struct ScopedLimit {
    explicit ScopedLimit(const std::string& text) : limit(text)
    {
        const std::size_t equals = std::min(findOutsideQuotes(text, "="), text.size());
        std::string_view name = std::string_view(text).substr(0, equals);
        try {
            scope = ChannelScope::takeFrom(name);
        } catch (const std::invalid_argument& error) {
            throw std::invalid_argument(fmt::format("{}: {}; write it as range=-2,40 or 'range of WTMP in North=-2,40'",
                                                    inQuotes(text), error.what()));
        }
        isOnSilence = sameName(name, nameOf(Check::Silent));
        isOnNeighbours = sameName(name, nameOf(Check::Neighbours));
        if (!scope.empty()) {
            limit = std::string(name) + text.substr(equals);
        }
    }

    int narrowness() const
    {
        return (scope.variable.empty() ? 0 : 1) + (scope.inEachGroup ? 2 : 0) + (scope.group.empty() ? 0 : 4);
    }

    /// Without the scope.
    std::string limit;
    ChannelScope scope;
    bool isOnSilence = false;
    bool isOnNeighbours = false;
};

/// Empty if the subject will have values.
std::string whyUnknown(const AlertRule& rule, const PredictionSettings& settings, const Quantiles& quantiles,
                       const std::vector<std::string>& recorded)
{
    const std::string& subject = rule.subject;
    const bool mayBeOutput = !settings.predictor.empty() || std::ranges::any_of(recorded, [&](const std::string& name) {
        return sameName(name, subject);
    });
    if (rule.onStationForecast() && (settings.stationForecast || !mayBeOutput || !rule.station.empty())) {
        return settings.stationForecast ? "" : "that needs --station-forecast";
    }
    if (!rule.station.empty()) {
        return "";
    }
    if (looksLikeQuantile(subject)) {
        return quantileNamed(subject, quantiles) ? "" : "that is not among --quantiles";
    }
    if (isAmong(subject, forecastColumns)) {
        return settings.forecast ? "" : "that needs --forecast";
    }
    if (!settings.predictor.empty() && !settings.predictOn.empty() && !isBuiltInColumn(subject) &&
        !rule.scope.overlaps(ChannelScope::parse(settings.predictOn))) {
        return fmt::format("the predictor runs only on {}, which the rule does not watch",
                           inQuotes(settings.predictOn));
    }
    const bool known = subject == "count" || subject == "latency" || (mayBeOutput && !isBuiltInColumn(subject));
    return known ? ""
                 : "a rule is on a quantile such as p99, count, forecast, lower, upper, station_forecast, station_low, "
                   "station_high, latency or a predictor's output";
}

} // namespace

bool isBuiltInColumn(std::string_view name)
{
    constexpr std::array<std::string_view, 4> others = {"time", "station", "count", "latency"};
    return isAmong(name, others) || isAmong(name, forecastColumns) || isAmong(name, flagColumns) ||
           looksLikeQuantile(name);
}

std::string whyUnfitAsOutputs(const std::vector<std::string>& names)
{
    const auto isPlain = [](const std::string& name) {
        constexpr std::size_t longest = 1000;
        return !name.empty() && name.size() <= longest &&
               std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
    };
    if (!std::ranges::all_of(names, isPlain)) {
        return "TIDEMARK_OUTPUTS takes plain names, of letters, digits and _";
    }
    if (names.size() > maxPredictorOutputs) {
        return fmt::format("it has {} outputs; the limit is {}", names.size(), maxPredictorOutputs);
    }
    for (const std::string& name : names) {
        const auto same = [&name](const std::string& other) { return sameName(name, other); };
        if (isBuiltInColumn(name) || std::ranges::count_if(names, same) > 1) {
            return fmt::format("its output {} has the name of another column", inQuotes(name));
        }
    }
    return "";
}

PredictEvery PredictEvery::parse(std::string_view text)
{
    text = trimmed(text);
    std::uint64_t updates = 0;
    if (const auto [end, error] = std::from_chars(text.begin(), text.end(), updates);
        end == text.end() && error == std::errc() && updates > 0) {
        return {updates, std::nullopt};
    }
    try {
        return {1, parseDuration(text)};
    } catch (const std::invalid_argument&) {
        throw std::invalid_argument(inQuotes(text) +
                                    " is neither a number of updates, such as 100, nor a time, such as 5s");
    }
}

std::string PredictEvery::text() const
{
    return time ? formatDuration(*time) : std::to_string(updates);
}

void PredictionSettings::validate(const Quantiles& quantiles, const std::vector<std::string>& recordedOutputs) const
{
    for (const std::string& limit : limits) {
        CheckSettings::parse({ScopedLimit(limit).limit});
    }
    ChannelScope::parse(predictOn);
    if (forecast && !medianAmong(withMedian(quantiles))) {
        throw std::invalid_argument(
            fmt::format("the forecast is of the median, so {} quantiles must include 50", maxQuantiles));
    }
    const auto isUnfit = [](std::optional<Duration> ahead) {
        return ahead && (*ahead < std::chrono::microseconds(1) || *ahead > std::chrono::days(3650));
    };
    if ((forecast && isUnfit(horizon)) || (stationForecast && isUnfit(stationHorizon))) {
        throw std::invalid_argument("a forecast looks from 1us to 3650d ahead");
    }
    if (rules.size() > mostRules) {
        throw std::invalid_argument(fmt::format("there are {} rules; the limit is {}", rules.size(), mostRules));
    }
    for (const std::string& text : rules) {
        const AlertRule rule = AlertRule::parse(text);
        if (const std::string cause = whyUnknown(rule, *this, quantiles, recordedOutputs); !cause.empty()) {
            throw std::invalid_argument(
                fmt::format("the rule {} is on {}: {}", inQuotes(text), inQuotes(rule.subject), cause));
        }
    }
}

bool PredictionSettings::allowsRule(const std::string& rule, const Quantiles& quantiles,
                                    const std::vector<std::string>& recordedOutputs) const
{
    return whyUnknown(AlertRule::parse(rule), *this, quantiles, recordedOutputs).empty();
}

PredictionSettings PredictionSettings::forChannel(const ChannelName& channel) const
{
    std::vector<ScopedLimit> scoped(limits.begin(), limits.end());
    std::ranges::stable_sort(scoped, {}, &ScopedLimit::narrowness);
    PredictionSettings own = *this;
    own.limits.clear();
    for (const ScopedLimit& one : scoped) {
        if (one.scope.covers(channel)) {
            own.limits.push_back(one.limit);
        }
    }
    std::erase_if(own.rules, [&](const std::string& rule) { return !AlertRule::parse(rule).scope.has(channel); });
    return own;
}

bool PredictionSettings::namesNeighbours() const
{
    return std::ranges::any_of(limits, [](const std::string& text) {
        const ScopedLimit one(text);
        return one.isOnNeighbours && CheckSettings::parse({one.limit}).runs(Check::Neighbours);
    });
}

bool PredictionSettings::predictsOn(const ChannelName& channel) const
{
    return !predictor.empty() && (predictOn.empty() || ChannelScope::parse(predictOn).has(channel));
}

bool PredictionSettings::hasSilenceLimitsOfGroups(const std::string& variable) const
{
    return std::ranges::any_of(limits, [&](const std::string& text) {
        const ScopedLimit one(text);
        return one.isOnSilence && one.scope.namesGroups() && one.scope.hasVariable(variable);
    });
}

std::vector<PredictionSettings::Naming> PredictionSettings::namings() const
{
    std::vector<Naming> all;
    for (const std::string& text : rules) {
        const AlertRule rule = AlertRule::parse(text);
        all.push_back({"the rule " + inQuotes(text), rule.scope, rule.station, text});
    }
    for (const std::string& text : limits) {
        all.push_back({"the limit " + inQuotes(text), ScopedLimit(text).scope, {}, text});
    }
    all.push_back({"--predict-on", ChannelScope::parse(predictOn), {}, predictOn});
    std::erase_if(all, [](const Naming& one) { return one.scope.empty() && one.station.empty(); });
    return all;
}

std::optional<std::size_t> medianAmong(const Quantiles& quantiles)
{
    return quantileNamed("p50", quantiles);
}

Quantiles withMedian(const Quantiles& quantiles)
{
    Quantiles all = quantiles;
    all.add(Quantiles::whole / 2);
    return all;
}

std::optional<std::size_t> quantileNamed(std::string_view column, const Quantiles& quantiles)
{
    for (std::size_t q = 0; looksLikeQuantile(column) && q < quantiles.size(); ++q) {
        if (parseNumber(column.substr(1)) == parseNumber(quantiles.percentage(q))) {
            return q;
        }
    }
    return std::nullopt;
}

} // namespace tidemark
