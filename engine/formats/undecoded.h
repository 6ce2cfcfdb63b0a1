#pragma once

#include "engine/core/input_error.h"
#include "engine/formats/row.h"

#include <algorithm>

namespace tidemark {

inline bool isAscii(std::string_view text)
{
    return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

/// Whether decoding has met bytes in this text that are not valid. It replaces them all with one character, so two
/// different texts may have become equal.
inline bool isUndecoded(std::string_view text)
{
    return text.find("\uFFFD") != std::string_view::npos;
}

/// The cause for a message about such a text. `what` is like "the station's name".
std::string whyUndecoded(std::string_view what, std::string_view text);

/// The cause to refuse a layout for, if the name or the unit of a column that it reads is such a text.
std::optional<std::string> whyUndecoded(const Layout& layout);
/// The cause to give in place of the error, if a column that the user has named may be such a text.
std::optional<std::string> whyUndecoded(const ColumnError& error, const ColumnChoice& choice);

/// Returns the cause of a bad row in a file, with advice if it shows such a text. Throws InputError if the cause is
/// from whyUndecoded(), since the results would lack every row of some station.
std::string causeInFile(std::size_t line, std::string_view cause);

} // namespace tidemark
