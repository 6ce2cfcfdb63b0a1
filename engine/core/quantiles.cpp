#include "engine/core/quantiles.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace tidemark {
namespace {

constexpr std::uint32_t onePercent = Quantiles::whole / 100;

std::uint32_t parseLevel(std::string_view text)
{
    std::uint64_t level = 0;
    std::uint32_t place = onePercent;
    bool inFraction = false;
    bool valid = text.find_first_of("0123456789") != std::string_view::npos;
    for (const char character : text) {
        const auto digit = static_cast<std::uint64_t>(character - '0');
        if (character == '.' && !inFraction) {
            inFraction = true;
        } else if (digit > 9 || level > Quantiles::whole || (place == 1 && digit != 0)) {
            valid = false;
        } else if (!inFraction) {
            level = level * 10 + digit * onePercent;
        } else if (place > 1) {
            place /= 10;
            level += digit * place;
        }
    }
    if (!valid || level > Quantiles::whole) {
        throw std::invalid_argument(
            fmt::format(R"("{}" is not a percentage from 0 to 100 with at most 7 decimals)", text));
    }
    return static_cast<std::uint32_t>(level);
}

} // namespace

Quantiles Quantiles::standard()
{
    return parse("1,5,25,50,75,95,99");
}

Quantiles Quantiles::parse(std::string_view percentages)
{
    Quantiles quantiles;
    for (std::size_t start = 0; start <= percentages.size();) {
        const std::size_t end = std::min(percentages.find(',', start), percentages.size());
        std::string_view text = percentages.substr(start, end - start);
        text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
        text = text.substr(0, text.find_last_not_of(' ') + 1);
        const std::uint32_t level = parseLevel(text);
        if (std::count(quantiles.m_levels, quantiles.m_levels + quantiles.m_size, level) > 0) {
            throw std::invalid_argument(fmt::format("{} is listed twice", text));
        }
        if (quantiles.m_size == maxQuantiles) {
            throw std::invalid_argument(fmt::format("at most {} quantiles can be chosen", maxQuantiles));
        }
        quantiles.m_levels[quantiles.m_size++] = level;
        start = end + 1;
    }
    return quantiles;
}

bool Quantiles::add(std::uint32_t level)
{
    if (m_size == maxQuantiles || std::count(m_levels, m_levels + m_size, level) > 0) {
        return false;
    }
    m_levels[m_size++] = level;
    return true;
}

void Quantiles::remove(std::size_t which)
{
    std::shift_left(m_levels + which, m_levels + m_size, 1);
    m_levels[--m_size] = 0;
}

std::string Quantiles::percentage(std::size_t which) const
{
    std::string text = fmt::format("{}.{:07}", m_levels[which] / onePercent, m_levels[which] % onePercent);
    text.erase(text.find_last_not_of('0') + 1);
    if (text.back() == '.') {
        text.pop_back();
    }
    return text;
}

} // namespace tidemark
