#pragma once

#include "engine/sources/update_stream.h"

namespace tidemark {

std::unique_ptr<UpdateStream> createRecordingStream(const std::string& path, const ColumnChoice& choice);

/// Throws InputError.
Layout inspectRecording(const std::string& path, const ColumnChoice& choice);

} // namespace tidemark
