#pragma once

#include "engine/core/input_error.h"
#include "engine/formats/text/line_parser.h"

namespace tidemark {

/// For an RDB file whose first site lacks a chosen column. It reads from the first site that `open` accepts, and the
/// rows above are then bad rows. If there is no such site, finish() throws `lack`.
std::unique_ptr<LineParser> createSiteSeeker(const ParserSetup& setup, const ColumnError& lack, OpenParser* open);

} // namespace tidemark
