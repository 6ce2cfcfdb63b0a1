#pragma once

#include "engine/formats/row_reader.h"

namespace tidemark {

/// Whether a file that starts with these bytes is netCDF: the classic format, or HDF5, which version 4 uses.
bool startsLikeNetcdf(std::string_view start);

/// Gives a row for each time and station. The value variable's other dimensions, such as a profile's levels or a
/// spectrum's bands, make up its readings. Throws InputError with the cause alone. See
/// Format::ReadFile for `roomBytes`.
Layout readNetcdf(const std::string& path, const std::string& inputName, const ColumnChoice& choice, RowSink& sink,
                  const KeepReading& keepReading, std::size_t roomBytes);

} // namespace tidemark
