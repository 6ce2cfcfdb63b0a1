#pragma once

#include "engine/formats/text/line_parser.h"

namespace tidemark {

/// Whether the line is like "station,1.5,2" or a number alone.
bool isBareLine(std::string_view line);
/// The same, where readings may have units. Some headers and banners are like that too.
bool isBareLineWithUnits(std::string_view line);

/// Whether the line is like "512,498,730", whose first cell is as likely a reading as a station.
bool startsWithShortNumber(std::string_view line);

/// The message for a line that is in no known format.
std::string whyNotData(std::string_view line);

/// Unlike openBareParser(), it does not look at the head and never returns null.
std::unique_ptr<LineParser> createBareParser(const ParserSetup& setup);

} // namespace tidemark
