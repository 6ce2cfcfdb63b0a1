#pragma once

#include "engine/formats/text/line_parser.h"

#include <functional>

namespace tidemark {

/// Is told what share of a file has been read, and returns whether to go on.
using ReadOn = std::function<bool(double share)>;

/// Gives a row for each time and station. The value variable's other dimensions, such as a profile's levels or a
/// spectrum's bands, make up its readings. Throws InputError with the cause alone.
Layout readNetcdf(const std::string& path, const std::string& inputName, const ColumnChoice& choice, RowSink& sink,
                  const ReadOn& readOn);

} // namespace tidemark
