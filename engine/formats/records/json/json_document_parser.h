#pragma once

#include "engine/formats/records/json/json_list.h"
#include "engine/formats/text/line_parser.h"

namespace tidemark {

/// For a file or a pipe. On a link a document may be as long as a line.
inline constexpr std::size_t maxJsonDocumentBytes = std::size_t{512} << 20;

/// A parser of JSON that is laid out in any way. It finds the records once the first documents are whole.
std::unique_ptr<LineParser> createJsonDocumentParser(const ParserSetup& setup);
/// The same, when the records have been found in the first documents. Throws ColumnError.
std::unique_ptr<LineParser> createJsonDocumentParser(const ParserSetup& setup, std::span<const JsonDocument> first,
                                                     const JsonList& list);

} // namespace tidemark
