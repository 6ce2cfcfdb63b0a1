#pragma once

#include "engine/formats/columns.h"

namespace tidemark {

/// Followed files that are one station, such as a logger's daily files.
struct FileSeries {
    std::string station;
    /// In time order.
    std::vector<std::string> paths;
};

/// Finds those of the files that FileNames would join, going by the rows that they start and end with so far. Each
/// series has at least two.
std::vector<FileSeries> findSeries(const std::vector<std::string>& paths, const ColumnChoice& choice);

} // namespace tidemark
