#pragma once

#include "engine/formats/text/line_parser.h"

namespace tidemark {

OpenParser openCsvParser;

} // namespace tidemark
