#include "engine/formats/text/reading_text.h"

#include "engine/core/input_error.h"
#include "engine/formats/numbers/written_number.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace tidemark {

bool isWordForAGap(std::string_view text)
{
    constexpr auto words = std::to_array<std::string_view>(
        {"",       "MM",     "NA",      "N/A",       "n.a.",    "<NA>",    "null",
         "\\N",    "nil",    "None",    "undefined", "missing", "unknown", "unavailable",
         "-",      "--",     "---",     "\u2013",    "\u2014",  "[N/A]",   "[Not Supported]",
         "#N/A",   "#NV",    "#DIV/0!", "#VALUE!",   "#NUM!",   "#REF!",   "#NULL!",
         "#WERT!", "#ZAHL!", ".",       "..",        ":",       "No data", "NoData"});
    return std::ranges::any_of(words, [&](std::string_view word) { return sameName(word, text); });
}

[[gnu::noinline]] double parseReading(std::string_view text)
{
    text = trimmed(text);
    if (double value = 0; readNumber(text, value)) {
        return value;
    }
    if (isWordForAGap(text)) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    const std::optional<double> value = WrittenNumber(text).withPoint;
    if (!value) {
        throw BadRow(inQuotes(text) + " is not a number");
    }
    return *value;
}

[[gnu::flatten]] void parseReadings(std::string_view list, ReadingBuffer& readings)
{
    const char* const end = list.data() + list.size();
    const char* cell = list.data();
    bool ended = false;
    readings.addEach([&](double& value) {
        if (ended) {
            return false;
        }
        const auto plain = fast_float::from_chars(cell, end, value);
        if (plain.ec == std::errc() && (plain.ptr == end || *plain.ptr == ',')) {
            cell = plain.ptr;
        } else {
            const char* const start = std::exchange(cell, std::find(cell, end, ','));
            value = parseReading({start, cell});
        }
        ended = cell == end;
        cell += ended ? 0 : 1;
        return true;
    });
}

} // namespace tidemark
