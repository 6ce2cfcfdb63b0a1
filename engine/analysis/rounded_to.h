#pragma once

#include "engine/core/text.h"

#include <fmt/format.h>

namespace tidemark {

/// For an alert's message: the number with so many significant digits. Its shortest text has no needless exponent.
inline double roundedTo(double number, int digits)
{
    return parseNumber(fmt::format("{:.{}g}", number, digits)).value_or(number);
}

} // namespace tidemark
