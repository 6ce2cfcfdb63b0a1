#pragma once

#include <optional>
#include <string_view>

namespace tidemark {

/// A number as people and their locales write it: with marks between the thousands, a dash for the minus, full-width
/// digits, or Fortran's D for the exponent. "1,204" has both values, and text that is no number has neither.
struct WrittenNumber {
    explicit WrittenNumber(std::string_view text);

    bool isNumber() const { return withPoint || withComma; }

    /// Its value if the decimal mark is a point, and if it is a comma.
    std::optional<double> withPoint;
    std::optional<double> withComma;
};

/// A plain number whose decimal mark is a point or a comma.
std::optional<double> parseWithEitherMark(std::string_view text);

} // namespace tidemark
