#pragma once

#include "engine/analysis/checks/station_checks.h"

#include <cmath>
#include <utility>

namespace tidemark::test {

inline const Verdict& takeUpdate(StationChecks& checks, StationId id, std::string_view name, const Report& report,
                                 std::vector<Alert>& alerts)
{
    const CheckedUpdate checked = checks.update(id, name, report, {checks.rank(id, report.median)}, true, alerts);
    checks.silence().hear(id, report.time, report.median, {}, checked);
    return checks.lastVerdict(id);
}

/// One check's flags, as digits, for one station's values at these times.
inline std::string flagsOf(Check check, const std::string& limit,
                           const std::vector<std::pair<Duration, double>>& values)
{
    StationChecks checks(CheckSettings::parse(limit.empty() ? std::vector<std::string>() : std::vector{limit}));
    std::vector<Alert> alerts;
    std::string flags;
    for (const auto& [time, value] : values) {
        flags += std::to_string(
            static_cast<int>(takeUpdate(checks, 0, "a", {Time(time), value, value, value}, alerts)[check]));
    }
    return flags;
}

/// A NaN has its turn, but gives no report.
inline std::vector<std::pair<Duration, double>> every(Duration gap, const std::vector<double>& values)
{
    std::vector<std::pair<Duration, double>> timed;
    Duration time{0};
    for (const double value : values) {
        if (!std::isnan(value)) {
            timed.emplace_back(time, value);
        }
        time += gap;
    }
    return timed;
}

} // namespace tidemark::test
