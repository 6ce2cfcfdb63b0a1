#pragma once

#include "engine/formats/columns.h"
#include "engine/formats/packed/archive.h"

namespace tidemark {

/// Whether these are the files of an .xlsx or .xlsm workbook.
bool isWorkbook(std::span<const Archive::Member> members);

/// One sheet of a workbook.
struct OpenSheet {
    /// The sheet as CSV, so that all rules for tables hold. Its lines have the numbers of the sheet's rows.
    std::unique_ptr<ByteSource> text;
    std::string name;
    /// Tells of sheets that were passed over unasked. Empty if there are none.
    std::string note;
};

/// `choice.sheet` is a sheet's name or its number from 1. If it is empty, only one sheet may have data. Throws
/// InputError.
OpenSheet openSheet(const std::string& path, const ColumnChoice& choice, const std::shared_ptr<UnpackLimit>& limit);

} // namespace tidemark
