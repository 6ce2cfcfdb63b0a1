#pragma once

#include "engine/recording/recording_format.h"

namespace tidemark {

/// Describes a whole run from the settings that it had, oldest first. What has changed is named in order.
RecordingSettings summarise(std::span<const RecordingSettings> history);
/// Returns nothing if any of them has no expiry.
std::optional<Duration> longestExpiry(std::span<const RecordingSettings> history);

} // namespace tidemark
