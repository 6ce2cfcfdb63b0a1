#pragma once

#include "engine/sources/files/data_files.h"

namespace tidemark {

/// Whether the file or device holds bare numbers: either --raw says so, or it is a .npy or sound file.
bool isRaw(const std::filesystem::path& file, const ColumnChoice& choice);

/// What becomes of rows whose times lie years from those around them.
enum class Strays { Refuse, Keep };

/// Reads a file of any format into rows, until it ends or `keepReading` returns false. Returns nothing if it was
/// stopped before the format was known. Errors thrown name the file. `roomBytes` is the memory that a format
/// may take beyond its usual buffers.
std::optional<Layout> readRows(const DataFile& file, const ColumnChoice& choice, RowSink& sink,
                               const KeepReading& keepReading, std::size_t roomBytes, Strays strays = Strays::Refuse);

/// Calls `read` for each of the input's files, until it returns false. Files that are in no known format or lack the
/// columns are reported to `passedOver`. If no file is usable, one of their errors is thrown instead.
void forUsableFiles(const std::string& input, const VisitDataFile& read, MemberOrder order, const StopCheck& stop,
                    const std::function<void(const std::string&)>& passedOver);

} // namespace tidemark
