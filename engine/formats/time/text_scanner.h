#pragma once

#include "engine/core/digits.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tidemark {

/// Consumes text from the front.
class Scanner {
public:
    explicit Scanner(std::string_view text) : m_text(text) {}

    bool done() const { return m_text.empty(); }
    bool atDigit() const { return !done() && isDigit(m_text.front()); }
    std::string_view rest() const { return m_text; }

    bool take(std::string_view anyOf)
    {
        const bool found = !done() && std::ranges::count(anyOf, m_text.front()) > 0;
        m_text.remove_prefix(found ? 1 : 0);
        return found;
    }

    bool takeAll(std::string_view anyOf)
    {
        return !cut(std::min(m_text.find_first_not_of(anyOf), m_text.size())).empty();
    }

    std::string_view digits(std::size_t most = std::string_view::npos)
    {
        std::size_t count = 0;
        while (count < most && count < m_text.size() && isDigit(m_text[count])) {
            ++count;
        }
        return cut(count);
    }

    std::string_view letters()
    {
        const auto isLetter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
        return cut(std::ranges::find_if_not(m_text, isLetter) - m_text.begin());
    }

    bool number(int& value, std::size_t fewest, std::size_t most)
    {
        const std::string_view found = digits(most);
        value = 0;
        for (const char digit : found) {
            value = value * 10 + (digit - '0');
        }
        return found.size() >= fewest;
    }

    /// Reads the digits that follow a decimal point, as billionths.
    std::int64_t billionths()
    {
        const std::size_t before = m_text.size();
        int value = 0;
        number(value, 0, 9);
        for (std::size_t places = before - m_text.size(); places < 9; ++places) {
            value *= 10;
        }
        digits();
        return value;
    }

private:
    std::string_view cut(std::size_t count)
    {
        const std::string_view front(m_text.begin(), count);
        m_text.remove_prefix(count);
        return front;
    }

    std::string_view m_text;
};

} // namespace tidemark
