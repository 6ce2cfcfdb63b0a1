#include "engine/formats/name_check.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>

namespace tidemark {

void checkStationName(std::string_view name)
{
    if (name.empty()) {
        throw BadRow("the station's name is empty");
    }
    if (name.size() > maxNameBytes) {
        throw BadRow(fmt::format("the station's name has {} bytes; the limit is {}", name.size(), maxNameBytes));
    }
    // Decoding replaces every unreadable byte with U+FFFD, which could make two different names equal.
    const bool ascii = std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; });
    if (!ascii && (name.find("\uFFFD") != std::string_view::npos || !simdjson::validate_utf8(name))) {
        throw BadRow(fmt::format("the station's name {} is not UTF-8; save the file as UTF-8", inQuotes(name)));
    }
}

} // namespace tidemark
