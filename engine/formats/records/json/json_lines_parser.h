#pragma once

#include "engine/formats/text/line_parser.h"

namespace tidemark {

/// Whether the line starts as a JSON object does, with a brace and a field's name.
bool startsLikeJson(std::string_view line);

} // namespace tidemark
