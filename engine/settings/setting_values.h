#pragma once

#include "engine/settings/engine_settings.h"
#include "engine/sources/source_spec.h"

namespace tidemark {

/// The engine's settings as the user gave them. The four optional members have defaults that depend on the command
/// and the inputs, and take the place of their namesakes in `engine` once those are known.
struct EngineChoices {
    EngineSettings engine;
    std::optional<Quantiles> quantiles;
    std::optional<bool> forecast;
    std::optional<bool> checks;
    std::optional<bool> stationForecast = std::nullopt;
};

/// Holds a value for every entry of the settings table. A new object holds the defaults.
struct SettingValues : EngineChoices {
    SourceSpec source;
};

} // namespace tidemark
