#include "engine/formats/text/reading_text.h"

#include "engine/core/input_error.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace tidemark {

double parseReading(std::string_view text)
{
    text = trimmed(text);
    if (double value = 0; readNumber(text, value)) {
        return value;
    }
    constexpr std::array<std::string_view, 8> missing = {"", "MM", "NA", "N/A", "#N/A", "<NA>", "null", "None"};
    if (std::ranges::none_of(missing, [&](std::string_view word) { return sameName(word, text); })) {
        throw BadRow(inQuotes(text) + " is not a number");
    }
    return std::numeric_limits<double>::quiet_NaN();
}

[[gnu::flatten]] void parseReadings(std::string_view list, ReadingBuffer& readings)
{
    const char* const end = list.data() + list.size();
    for (const char* cell = list.data();; ++cell) {
        double value = 0;
        const auto plain = fast_float::from_chars(cell, end, value);
        if (plain.ec == std::errc() && (plain.ptr == end || *plain.ptr == ',')) {
            cell = plain.ptr;
        } else {
            const char* const start = std::exchange(cell, std::find(cell, end, ','));
            value = parseReading({start, cell});
        }
        readings.add(value);
        if (cell == end) {
            return;
        }
    }
}

} // namespace tidemark
