#pragma once

#include "engine/formats/columns.h"

namespace tidemark {

// Some tables are described by the lines above them.

/// The names in lines such as "# name 0 = prdM: Pressure [db]" or "# Column 1: depth", if they are numbered without a
/// gap. Of a short name and a description, the name and the unit are kept.
ColumnNames namesInComments(std::span<const std::string_view> lines);

/// The codes in lines such as "# bad_flag = -9.990e-29" or "Missing data are -99.9". A code that is declared for one
/// column, as in "# co2:_FillValue : -9", counts only if that is among `values`.
std::vector<std::string> codesInComments(std::span<const std::string_view> lines, const ColumnNames& values);

/// Gives the style the zone of a line such as "# Time zone: Europe/Berlin", or of a small table of titles that has a
/// column such as "utc_offset_seconds".
void takeZoneInComments(std::span<const std::string_view> lines, char separator, TimeStyle& style);

/// Whether the cells are like "5s", "20d" and "14n": the widths and types under each header of an RDB table.
bool areColumnFormats(std::span<const std::string_view> cells);
/// What USGS writes in an RDB table in place of a reading, such as "Ice".
std::vector<std::string> rdbMissingWords();

/// Whether the cell starts one of the rows above each header of InfluxDB's annotated CSV.
bool startsAnnotation(std::string_view cell);

} // namespace tidemark
