#pragma once

#include "engine/sources/files/file_group.h"

namespace tidemark {

/// A stream of bare binary numbers from a file, a pipe, a device or "-", or of a .npy or sound file. It reads as it
/// plays.
std::unique_ptr<UpdateStream> createRawStream(const FileInput& input);

} // namespace tidemark
