#include "engine/sources/sim/simulator.h"

#include "engine/core/text.h"
#include "engine/sources/source_spec.h"

#include <fmt/format.h>

#include <charconv>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

SimParameters defaultsOf(std::string_view model)
{
    if (model == "uniform") {
        return {"uniform", 1024, 1024, 3ms, {}};
    }
    if (model == "ocean") {
        return {"ocean", 300, 8, 10min, {}};
    }
    throw std::invalid_argument(fmt::format("no simulator {}; there are sim:ocean and sim:uniform", inQuotes(model)));
}

template <class Number>
Number parseCount(std::string_view name, std::string_view text, Number low,
                  Number high = std::numeric_limits<Number>::max())
{
    Number count = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
    if (error != std::errc() || end != text.end() || count < low || count > high) {
        throw std::invalid_argument(
            fmt::format("{} must be a whole number from {} to {}, not {}", name, low, high, inQuotes(text)));
    }
    return count;
}

void set(SimParameters& parameters, std::string_view name, std::string_view value)
{
    if (name == "stations") {
        parameters.stations = parseCount(name, value, 1U, maxStations);
    } else if (name == "readings") {
        parameters.readings = parseCount(name, value, 1U, maxUpdateReadings);
    } else if (name == "updates") {
        parameters.updates = parseCount<std::uint64_t>(name, value, 1);
    } else if (name == "seed") {
        parameters.seed = parseCount<std::uint64_t>(name, value, 0);
    } else if (name == "period") {
        parameters.period = parseDuration(value);
        if (parameters.period > std::chrono::days(366)) {
            throw std::invalid_argument("period must be at most 366d");
        }
    } else if (name == "variables" && parameters.model == "uniform") {
        parameters.variables = parseCount<std::uint32_t>(name, value, 1, maxVariables);
    } else if (name == "groups" && parameters.model == "uniform") {
        parameters.groups = parseCount<std::uint32_t>(name, value, 0, maxGroups);
    } else {
        throw std::invalid_argument(
            fmt::format("no parameter {}; there are stations, readings, period, updates{}", inQuotes(name),
                        parameters.model == "uniform" ? ", seed, variables and groups" : " and seed"));
    }
}

} // namespace

SimParameters SimParameters::parse(std::string_view url)
{
    try {
        const std::string_view rest = url.substr(url.find(':') + 1);
        const std::size_t query = std::min(rest.find('?'), rest.size());
        SimParameters parameters = defaultsOf(rest.substr(0, query));
        for (const std::string_view setting : splitList(rest.substr(std::min(query + 1, rest.size())), '&')) {
            const std::size_t equals = std::min(setting.find('='), setting.size());
            set(parameters, setting.substr(0, equals), setting.substr(std::min(equals + 1, setting.size())));
        }
        return parameters;
    } catch (const std::invalid_argument& error) {
        throw UsageError(fmt::format("{}: {}", url, error.what()));
    }
}

std::string SimParameters::url() const
{
    const SimParameters defaults = defaultsOf(model);
    std::string text = "sim:" + model;
    char separator = '?';
    const auto add = [&](bool differs, std::string_view name, const auto& value) {
        if (differs) {
            text += fmt::format("{}{}={}", separator, name, value);
            separator = '&';
        }
    };
    add(stations != defaults.stations, "stations", stations);
    add(readings != defaults.readings, "readings", readings);
    add(period != defaults.period, "period", formatDuration(period));
    add(updates.has_value(), "updates", updates.value_or(0));
    add(seed != defaults.seed, "seed", seed);
    add(variables != defaults.variables, "variables", variables);
    add(groups != defaults.groups, "groups", groups);
    return text;
}

} // namespace tidemark
