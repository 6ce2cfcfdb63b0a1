#pragma once

#include "engine/sources/files/data_files.h"

namespace tidemark {

/// Visits the members of a zip or tar file as those of a folder, or the file itself if it is no such archive. If the
/// archive cannot be read, a file is visited that throws the cause when it is opened. False if a visit ended it early.
bool forEachMember(const DataFile& file, const VisitDataFile& visit, MemberOrder order, const StopCheck& stop);

} // namespace tidemark
