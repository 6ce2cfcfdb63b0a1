#pragma once

#include "tests/support/engine/hand_fed_engine.h"

namespace tidemark::test {

inline EngineSettings settingsWith(std::optional<Duration> expiry, std::vector<std::string> rules = {},
                                   std::vector<std::string> limits = {})
{
    EngineSettings settings{BackendChoice::Cpu, Quantiles::parse("0,100")};
    settings.expiry = expiry;
    settings.prediction.rules = std::move(rules);
    settings.prediction.checks = !limits.empty();
    settings.prediction.limits = std::move(limits);
    return settings;
}

inline Rows appliedOf(HandFedEngine& fed, const Script& script)
{
    fed.rows.rows.clear();
    fed.send(script);
    return fed.rows.rows;
}

inline Script reports(Time first, Duration gap, std::initializer_list<float> readings)
{
    Script script;
    for (const float reading : readings) {
        script.push_back({"a", first + gap * std::ssize(script), {reading}});
    }
    return script;
}

} // namespace tidemark::test
