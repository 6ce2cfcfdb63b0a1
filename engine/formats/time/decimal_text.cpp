#include "engine/formats/time/decimal_text.h"

#include "engine/formats/time/text_scanner.h"

namespace tidemark {

std::optional<DecimalText> readDecimal(std::string_view text)
{
    Scanner scan(text);
    DecimalText decimal;
    decimal.negative = scan.take("-");
    decimal.whole = scan.digits();
    if (scan.take(".,")) {
        decimal.fraction = scan.digits();
    }
    if (scan.take("eE")) {
        const bool down = scan.take("-");
        scan.take("+");
        if (!scan.number(decimal.exponent, 1, 2)) {
            return std::nullopt;
        }
        decimal.exponent *= down ? -1 : 1;
    }
    const bool anyDigits = !decimal.whole.empty() || !decimal.fraction.empty();
    return scan.done() && anyDigits ? std::optional(decimal) : std::nullopt;
}

std::optional<std::int64_t> scaled(std::string_view whole, std::string_view fraction, int places)
{
    std::int64_t value = 0;
    const std::size_t length = whole.size();
    for (std::ptrdiff_t i = 0; i < static_cast<std::ptrdiff_t>(length) + places; ++i) {
        const auto at = static_cast<std::size_t>(i);
        const char digit = at < length ? whole[at] : (at - length < fraction.size() ? fraction[at - length] : '0');
        if (__builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, digit - '0', &value)) {
            return std::nullopt;
        }
    }
    return value;
}

} // namespace tidemark
