#pragma once

#include "engine/sources/update_stream.h"

namespace tidemark {

/// Bare binary numbers from a file, a pipe, a device or "-", or a .npy file. They are read as they are played.
std::unique_ptr<UpdateStream> createRawStream(const std::string& input, const ColumnChoice& choice);

} // namespace tidemark
