#pragma once

#include "engine/sources/update_stream.h"

namespace tidemark {

/// A file, or all files of a folder. It is read through when it opens, and put in time order.
std::unique_ptr<UpdateStream> createFileStream(const std::string& input, const ColumnChoice& choice);

} // namespace tidemark
