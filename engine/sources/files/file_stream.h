#pragma once

#include "engine/sources/files/file_group.h"

namespace tidemark {

/// A stream of a file, or of all files in a folder. Opening it reads everything and puts the updates in time order.
std::unique_ptr<UpdateStream> createFileStream(const FileInput& input);
/// The same, for an input that plays alone.
std::unique_ptr<UpdateStream> createFileStream(const std::string& path, const ColumnChoice& choice);

} // namespace tidemark
