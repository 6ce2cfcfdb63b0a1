#pragma once

#include "engine/sources/files/data_files.h"

namespace tidemark {

/// Whether it is a file or device of bare numbers: --raw says so, or it is NumPy's.
bool isRaw(const std::filesystem::path& file, const ColumnChoice& choice);

/// Reads a file of any format into rows, until it ends or `keepReading` says no. Returns nothing if that was before the
/// format was known. Errors thrown name the file.
std::optional<Layout> readRows(const std::filesystem::path& file, const ColumnChoice& choice, RowSink& sink,
                               const KeepReading& keepReading);

/// Calls `read` for each of the input's files, until it returns false. A folder may also hold other things: files of
/// no known format or without the columns go to `passedOver`, unless that is all there is.
void forUsableFiles(const std::string& input, const VisitFile& read,
                    const std::function<void(const std::string&)>& passedOver);

} // namespace tidemark
