#pragma once

#include "engine/index/backend.h"
#include "engine/recording/recording_format.h"
#include "engine/settings/engine_settings.h"
#include "engine/sources/source_status.h"

namespace tidemark {

/// Brings what a recording or a timing chart says about the run up to date. If there are no sources, what `described`
/// says about the last ones stays.
RecordingSettings describeRun(RecordingSettings described, const EngineSettings& settings, const Backend& backend,
                              std::span<const SourceStatus> sources);

} // namespace tidemark
