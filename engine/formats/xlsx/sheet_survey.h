#pragma once

#include "engine/formats/packed/byte_source.h"

#include <map>

namespace tidemark {

/// What must be known of a sheet before its first row is read, though it comes later in the XML.
struct SheetSurvey {
    SheetSurvey() = default;
    /// It searches the bytes, which is many times as fast as parsing them.
    explicit SheetSurvey(ByteSource& xml);

    /// Whether some text in a cell starts like "7,5".
    bool hasDecimalComma = false;
    /// For cells that are merged downwards, the last row by the first cell's row and column, all from 1.
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> lastMergedRows;
};

} // namespace tidemark
