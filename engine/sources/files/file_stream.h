#pragma once

#include "engine/sources/update_stream.h"

namespace tidemark {

/// A stream of a file, or of all files in a folder. Opening it reads everything and puts the updates in time order.
std::unique_ptr<UpdateStream> createFileStream(const std::string& input, const ColumnChoice& choice);

} // namespace tidemark
