#pragma once

#include "engine/formats/text/line_parser.h"

namespace tidemark {

OpenParser openBareParser;

/// Whether it is "station,1.5,2" or a number alone.
bool isBareLine(std::string_view line);

/// For a line that is in no format.
std::string whyNotData(std::string_view line);

/// Whatever the setup's head is.
std::unique_ptr<LineParser> createBareParser(const ParserSetup& setup);

} // namespace tidemark
