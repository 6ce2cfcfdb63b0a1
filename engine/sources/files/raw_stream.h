#pragma once

#include "engine/sources/update_stream.h"

namespace tidemark {

/// A stream of bare binary numbers from a file, a pipe, a device or "-", or of a .npy file. It reads as it plays.
std::unique_ptr<UpdateStream> createRawStream(const std::string& input, const ColumnChoice& choice);

} // namespace tidemark
