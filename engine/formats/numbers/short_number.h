#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tidemark {

/// A number like -12.75 with so few digits that its float32 stands for it exactly. Most readings are such, and this is
/// several times as fast as reading a double and testing whether it fits a float.
struct ShortNumber {
    /// Nothing for any other text, which may still be a number.
    [[gnu::always_inline]] static std::optional<ShortNumber> read(std::string_view text, char mark = '.')
    {
        static constexpr std::array<float, 9> powersOfTen = {1, 1e1F, 1e2F, 1e3F, 1e4F, 1e5F, 1e6F, 1e7F, 1e8F};
        const bool negative = text.starts_with('-');
        text.remove_prefix(negative ? 1 : 0);
        if (text.empty() || text.size() > powersOfTen.size() || text.back() == mark) {
            return std::nullopt;
        }
        std::uint32_t digits = 0;
        std::size_t decimals = 0;
        for (std::size_t i = 0; i < text.size(); ++i) {
            if (const auto digit = static_cast<std::uint8_t>(text[i] - '0'); digit < 10) {
                digits = 10 * digits + digit;
            } else if (text[i] == mark && decimals == 0) {
                decimals = text.size() - 1 - i;
            } else {
                return std::nullopt;
            }
        }
        // Below this, floats lie closer together than the last digit's steps. Both operands of the division are exact.
        if (digits >= 1U << 23) {
            return std::nullopt;
        }
        const float size = static_cast<float>(digits) / powersOfTen[decimals];
        return ShortNumber{negative ? -size : size, decimals > 0};
    }

    float value = 0;
    bool hasMark = false;
};

} // namespace tidemark
