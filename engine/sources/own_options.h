#pragma once

#include "engine/formats/columns.h"

namespace tidemark {

/// An input may bring reading options of its own, as a URL has settings: "north.csv?value=temp&date-order=dmy".
struct OwnOptions {
    /// Options that the input does not give are taken from `shared`. Throws UsageError.
    OwnOptions(const std::string& written, const ColumnChoice& shared);

    /// The input without its options.
    std::string input;
    ColumnChoice choice;
};

/// Returns an input's path without its own options. The name of an existing file is left whole, even with a ? in it.
std::string pathOf(const std::string& input);

} // namespace tidemark
