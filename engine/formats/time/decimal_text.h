#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tidemark {

/// The parts of a number's text. A time is computed from these, since a double would round it.
struct DecimalText {
    bool negative = false;
    std::string_view whole;
    std::string_view fraction;
    int exponent = 0;
};

/// Takes a point or a comma for the decimal mark. Nothing if the text is no number.
std::optional<DecimalText> readDecimal(std::string_view text);

/// The digits of `whole` and `fraction` as one integer, cut or padded to `places` decimals. Nothing on overflow.
std::optional<std::int64_t> scaled(std::string_view whole, std::string_view fraction, int places);

} // namespace tidemark
