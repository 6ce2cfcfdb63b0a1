#pragma once

#include "engine/sources/files/file_names.h"

#include <span>

namespace tidemark {

/// Takes the date out of the names of files that differ only by it, if each file's rows lie at its date. Where the date
/// is the whole name, the folder's name takes its place.
void dropDatesFromNames(std::span<UnnamedFile> files);

} // namespace tidemark
