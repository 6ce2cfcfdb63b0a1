#pragma once

#include "engine/core/timing/timing_origin.h"
#include "engine/index/backend.h"
#include "engine/recording/recording_format.h"
#include "engine/settings/engine_settings.h"
#include "engine/sources/source_status.h"

namespace tidemark {

/// Describes those of the sources whose ids are listed. The backend is left for the caller to add.
TimingOrigin originOf(std::span<const SourceId> ids, std::span<const SourceStatus> sources,
                      const EngineSettings& settings, const Backend& backend);

/// Brings what a recording says about the run up to date; the recording keeps what it has said before. It names the
/// present sources, and once there are `timed` updates only those that gave some.
RecordingSettings describeRun(RecordingSettings described, const EngineSettings& settings, const Backend& backend,
                              std::span<const SourceStatus> sources, const TimingOrigin& timed);

} // namespace tidemark
