#pragma once

#include "engine/formats/columns.h"
#include "engine/formats/packed/unpacking.h"
#include "engine/formats/xlsx/sheet_rows.h"

namespace tidemark {

bool holdsValue(const SheetRows::Cell& cell);

/// Turns a sheet's XML into CSV whose lines have the numbers of the sheet's rows. `owner` keeps the XML's bytes and
/// the context valid.
std::unique_ptr<ByteSource> createSheetText(std::shared_ptr<const void> owner, std::unique_ptr<ByteSource> xml,
                                            const CellContext& context, const ColumnChoice& choice,
                                            std::shared_ptr<UnpackLimit> limit);

} // namespace tidemark
