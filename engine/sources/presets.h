#pragma once

#include "engine/sources/source_spec.h"

namespace tidemark {

/// The latest report of each of NOAA's buoys and coastal stations. "?url=" names a mirror.
inline constexpr std::string_view noaaInput = "noaa:latest";
inline constexpr std::string_view noaaAddress = "https://www.ndbc.noaa.gov/data/latest_obs/latest_obs.txt";
inline constexpr std::chrono::minutes noaaPeriod{10};
inline constexpr std::chrono::hours noaaExpiry{6};

bool isPreset(std::string_view input);

/// The HTTP source that a spec with one preset stands for. Throws UsageError.
SourceSpec expandPreset(SourceSpec spec);

/// The expiry that suits a spec's inputs, for an engine that has none.
std::optional<Duration> expiryOf(const SourceSpec& spec);

} // namespace tidemark
