#pragma once

#include <string_view>

namespace tidemark {

constexpr bool isDigit(char character)
{
    return character >= '0' && character <= '9';
}

/// False for a position past the end.
constexpr bool hasDigitAt(std::string_view text, std::size_t at)
{
    return at < text.size() && isDigit(text[at]);
}

} // namespace tidemark
