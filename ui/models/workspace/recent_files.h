#pragma once

#include "engine/sources/source_spec.h"

namespace tidemark {

/// The last ten sources of files that the user opened or recorded, newest first, with their columns. They are kept in
/// the user's settings.
std::vector<SourceSpec> recentFiles();

/// Does nothing unless all of the source's inputs are files or folders.
void addRecentFiles(const SourceSpec& spec);

} // namespace tidemark
