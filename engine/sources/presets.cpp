#include "engine/sources/presets.h"

#include <algorithm>

namespace tidemark {

bool isPreset(std::string_view input)
{
    return input.starts_with("noaa:");
}

SourceSpec expandPreset(SourceSpec spec)
{
    std::string& input = spec.inputs.front();
    const std::string withMirror = std::string(noaaInput) + "?url=";
    if (input != noaaInput && !input.starts_with(withMirror + "http://") &&
        !input.starts_with(withMirror + "https://")) {
        throw UsageError("NOAA's preset is noaa:latest, or noaa:latest?url=https://... for a mirror");
    }
    input = input == noaaInput ? std::string(noaaAddress) : input.substr(withMirror.size());
    spec.every = spec.every.value_or(noaaPeriod);
    return spec;
}

std::optional<Duration> expiryOf(const SourceSpec& spec)
{
    return std::ranges::any_of(spec.inputs, isPreset) ? std::optional(noaaExpiry) : std::nullopt;
}

} // namespace tidemark
