#pragma once

#include "engine/recording/recording_format.h"

namespace tidemark {

/// Describes a whole run from the settings that it had, oldest first. What has changed is named in order.
RecordingSettings summarise(std::span<const RecordingSettings> history);

} // namespace tidemark
