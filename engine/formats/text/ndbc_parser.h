#pragma once

#include "engine/formats/text/line_parser.h"

namespace tidemark {

OpenParser openNdbcParser;

} // namespace tidemark
