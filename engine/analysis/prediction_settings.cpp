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

/// Empty if the subject will have values.
std::string whyUnknown(const std::string& subject, const PredictionSettings& settings, const Quantiles& quantiles,
                       const std::vector<std::string>& recorded)
{
    if (looksLikeQuantile(subject)) {
        return quantileNamed(subject, quantiles) ? "" : "that is not among --quantiles";
    }
    if (isAmong(subject, forecastColumns)) {
        return settings.forecast ? "" : "that needs --forecast";
    }
    const bool mayBeOutput = !settings.predictor.empty() || std::ranges::any_of(recorded, [&](const std::string& name) {
        return sameName(name, subject);
    });
    const bool known = subject == "count" || subject == "latency" || (mayBeOutput && !isBuiltInColumn(subject));
    return known
               ? ""
               : "a rule is on a quantile such as p99, count, forecast, lower, upper, latency or a predictor's output";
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
    CheckSettings::parse(limits);
    if (forecast && !medianAmong(withMedian(quantiles))) {
        throw std::invalid_argument(
            fmt::format("the forecast is of the median, so {} quantiles must include 50", maxQuantiles));
    }
    if (forecast && horizon && (*horizon < std::chrono::microseconds(1) || *horizon > std::chrono::days(3650))) {
        throw std::invalid_argument("a forecast looks from 1us to 3650d ahead");
    }
    if (rules.size() > mostRules) {
        throw std::invalid_argument(fmt::format("there are {} rules; the limit is {}", rules.size(), mostRules));
    }
    for (const std::string& text : rules) {
        const AlertRule rule = AlertRule::parse(text);
        if (const std::string cause = whyUnknown(rule.subject, *this, quantiles, recordedOutputs); !cause.empty()) {
            throw std::invalid_argument(
                fmt::format("the rule {} is on {}: {}", inQuotes(text), inQuotes(rule.subject), cause));
        }
    }
}

bool PredictionSettings::allowsRule(const std::string& rule, const Quantiles& quantiles,
                                    const std::vector<std::string>& recordedOutputs) const
{
    return whyUnknown(AlertRule::parse(rule).subject, *this, quantiles, recordedOutputs).empty();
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
