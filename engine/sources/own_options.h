#pragma once

#include "engine/formats/columns.h"

namespace tidemark {

/// An input may bring reading options of its own, as a URL has settings: "north.csv?value=temp&date-order=dmy".
struct OwnOptions {
    /// Those that it does not give are taken from `shared`. Throws UsageError.
    OwnOptions(const std::string& written, const ColumnChoice& shared);

    /// Without them.
    std::string input;
    ColumnChoice choice;
};

/// An input that is a path, without its own options. A file whose name has a ? in it is left whole.
std::string pathOf(const std::string& input);

} // namespace tidemark
