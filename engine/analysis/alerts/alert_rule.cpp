#include "engine/analysis/alerts/alert_rule.h"

#include "engine/analysis/running_mean.h"
#include "engine/core/precision.h"
#include "engine/core/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

namespace tidemark {
namespace {

constexpr std::size_t longestRule = 1000;

double levelOf(const AlertRule& rule, const std::string& text)
{
    if (rule.onLatency()) {
        return toSeconds(parseDuration(text));
    }
    const std::optional<double> level = parseNumber(text);
    if (!level) {
        throw std::invalid_argument(inQuotes(text) + " is not a number");
    }
    return *level;
}

double furthestClearOf(const AlertRule& rule)
{
    constexpr double shareOfLimit = 0.02;
    const double band = rule.limit == 0 ? HUGE_VAL : shareOfLimit * std::abs(rule.limit);
    return roundedToFloat(rule.above ? rule.limit - band : rule.limit + band);
}

std::string lowerCase(std::string_view text)
{
    std::string lower(text);
    std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
    return lower;
}

bool namesStationForecast(std::string_view word)
{
    return sameName(word, "forecast") || std::ranges::count(stationForecastColumns, lowerCase(word)) > 0;
}

/// Reads what follows a station's name, if that is about its forecast, and returns it as the rule's text has it.
std::optional<std::string> readStationForecast(std::string_view text, AlertRule& rule)
{
    const std::string_view word = text.substr(0, text.find(' '));
    const std::string_view rest = trimmed(text.substr(word.size()));
    if (!namesStationForecast(word) || !(rest.empty() || sameName(rest.substr(0, 3), "of "))) {
        return std::nullopt;
    }
    rule.scope = ChannelScope::takeFrom(text);
    rule.subject = sameName(word, "forecast") ? std::string(stationForecastColumns[0]) : lowerCase(word);
    return lowerCase(word) + rule.scope.text();
}

/// Reads all before the comparison, and returns it as the rule's text has it.
std::string readSubject(std::string_view text, AlertRule& rule)
{
    for (const std::string_view mark : {"'s ", "\u2019s "}) {
        const std::size_t quoted = text.starts_with('"') ? text.find('"', 1) : 0;
        const std::size_t at = text.find(mark, quoted);
        const std::string_view before = text.substr(0, at);
        const bool inScope = quoted == 0 && (before.find(" of ") != std::string_view::npos ||
                                             before.find(" in ") != std::string_view::npos);
        if (at != std::string_view::npos && !inScope) {
            std::string_view station = before;
            std::string_view variable = trimmed(text.substr(at + mark.size()));
            rule.station = takeName(station, "\n");
            if (const std::optional<std::string> ofForecast = readStationForecast(variable, rule)) {
                return fmt::format("{}'s {}", writtenName(rule.station), *ofForecast);
            }
            const bool isQuoted = variable.starts_with('"');
            const std::string name = takeName(variable, "\n");
            rule.subject = "value";
            rule.scope.variable = sameName(name, rule.subject) ? "" : name;
            return fmt::format("{}'s {}", writtenName(rule.station),
                               isQuoted && namesStationForecast(name) ? '"' + name + '"' : writtenName(name));
        }
    }
    rule.scope = ChannelScope::takeFrom(text);
    rule.subject = lowerCase(text);
    return rule.subject + rule.scope.text();
}

AlertRule read(std::string_view text)
{
    const std::size_t sign = findOutsideQuotes(text, "<>");
    if (text.size() > longestRule) {
        throw std::invalid_argument(fmt::format("it is longer than {} characters", longestRule));
    }
    if (sign == std::string_view::npos) {
        throw std::invalid_argument("it has no > or <");
    }
    AlertRule rule;
    const std::string subject = readSubject(trimmed(text.substr(0, sign)), rule);
    rule.above = text[sign] == '>';
    rule.orEqual = text.substr(sign + 1).starts_with('=');
    const std::string_view comparison = text.substr(sign, rule.orEqual ? 2 : 1);

    std::istringstream words{std::string(trimmed(text.substr(sign + comparison.size())))};
    std::string limit;
    if (rule.subject.empty() || !(words >> limit)) {
        throw std::invalid_argument(rule.subject.empty() ? "it has no subject" : "it has no limit");
    }
    rule.text = fmt::format("{} {} {}", subject, comparison, limit);
    rule.limit = levelOf(rule, limit);
    rule.furthestClear = furthestClearOf(rule);
    for (std::string word, value; words >> word;) {
        if (!sameName(word, "for") && !sameName(word, "clear")) {
            throw std::invalid_argument(inQuotes(word) + " is not expected there");
        }
        if (!(words >> value)) {
            throw std::invalid_argument("nothing follows " + inQuotes(word));
        }
        if (sameName(word, "for")) {
            rule.hold = parseDuration(value);
        } else {
            rule.clear = levelOf(rule, value);
        }
        rule.text += fmt::format(" {} {}", word, value);
    }
    if (rule.clear && (rule.above ? *rule.clear > rule.limit : *rule.clear < rule.limit)) {
        throw std::invalid_argument("the level that clears it is past its limit");
    }
    return rule;
}

} // namespace

AlertRule AlertRule::parse(std::string_view text)
{
    try {
        return read(text);
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(fmt::format(
            "the rule {}: {}; write it as 'p99 > 30', 'p99 > 30 for 10s clear 28' or 'latency > 5ms', or with names as "
            "'p99 of WVHT in North > 4' or \"44013's WVHT > 4\"",
            inQuotes(text), error.what()));
    }
}

/// The default follows the subject's noise: a share of the limit alone would be too wide for hPa or kelvin, and zero
/// for a limit of 0.
double RuleWatch::clearLevel(const AlertRule& rule) const
{
    constexpr double usualChanges = 20;
    const double noise = usualChanges * m_usualChange;
    return rule.clear.value_or(rule.above ? std::max(rule.limit - noise, rule.furthestClear)
                                          : std::min(rule.limit + noise, rule.furthestClear));
}

std::optional<std::pair<Time, double>> RuleWatch::whileIdle(const AlertRule& rule, Time now)
{
    if (m_fired || !m_beyondLimit || rule.onLatency() || elapsed(m_since, now) < rule.hold) {
        return std::nullopt;
    }
    m_fired = true;
    return std::pair(m_since + rule.hold, m_last);
}

std::optional<std::pair<Time, double>> RuleWatch::next(const AlertRule& rule, Time now, double value)
{
    const bool beyondLimit = rule.isPassedBy(value);
    std::optional<std::pair<Time, double>> firing;
    // If the clock was set back, the wait starts again.
    if (beyondLimit && (!m_beyondLimit || now < m_since)) {
        m_since = now;
    }
    if (!m_fired && beyondLimit && elapsed(m_since, now) >= rule.hold) {
        firing = {now, value};
    } else if (!m_fired && m_beyondLimit && !rule.onLatency() && elapsed(m_since, now) > rule.hold) {
        firing = {m_since + rule.hold, m_last};
    }
    if (const double change = std::abs(value - m_last); change > 0 && std::isfinite(change)) {
        constexpr double changeLookback = 100;
        updateMean(m_usualChange, change, weightOf(++m_changes, changeLookback));
    }
    const bool cleared = !beyondLimit && (rule.above ? value <= clearLevel(rule) : value >= clearLevel(rule));
    m_fired = (m_fired || firing) && !cleared;
    m_beyondLimit = beyondLimit;
    m_last = value;
    return firing;
}

} // namespace tidemark
