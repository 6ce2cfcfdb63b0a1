#include "engine/formats/units/cell_units.h"

#include "engine/core/text.h"
#include "engine/formats/numbers/accounting_signs.h"
#include "engine/formats/units/measured_cell.h"
#include "engine/formats/units/unit_text.h"

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

std::size_t lengthOfPrefix(std::string_view text, std::initializer_list<std::string_view> prefixes)
{
    const auto* const found = std::ranges::find_if(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
    return found != prefixes.end() ? found->size() : 0;
}

std::size_t lengthOfSign(std::string_view text)
{
    return lengthOfPrefix(text, {"-", "+", "\u2212"});
}

std::size_t lengthOfSpace(std::string_view text)
{
    return lengthOfPrefix(text, {" ", "\u00a0", "\u202f", "\u2009"});
}

/// The length of the digits and the marks among them. Whether they are a number is for the reader of numbers to say.
std::size_t lengthOfNumber(std::string_view text)
{
    std::size_t end = 0;
    for (std::size_t at = lengthOfSign(text); at < text.size(); end = ++at) {
        if (hasDigitAt(text, at)) {
            continue;
        }
        const std::string_view rest = text.substr(at);
        at += end == 0 ? lengthOfPrefix(rest, {".", ","})
                       : lengthOfSpace(rest) +
                             lengthOfPrefix(rest, {".", ",", "'", "\u2019", "e-", "e+", "E-", "E+", "e", "E"});
        if (!hasDigitAt(text, at)) {
            break;
        }
    }
    return end;
}

/// Units that are taken off a cell though they convert to nothing. A bare degree may be an angle or a temperature.
bool isUnitWithoutQuantity(std::string_view text)
{
    constexpr auto units =
        std::to_array<std::string_view>({"°", "º", "deg", "dB", "dBA", "dB(A)", "dBFS", "‰", "NTU", "bpm", "fps"});
    return std::ranges::count(units, text) > 0;
}

/// Whether the word may be a unit that Tidemark does not know, and not a multiplier or part of a time.
bool mayBeUnknownUnit(std::string_view word)
{
    constexpr auto others = std::to_array<std::string_view>(
        {"am", "pm", "bn", "mn", "mm", "mio", "mln", "mil", "mrd", "thousand", "million", "billion", "lakh", "crore"});
    const auto first = static_cast<unsigned char>(word.front());
    return word.size() > 1 && (std::isalpha(first) != 0 || first >= 0x80) && word.find(' ') == std::string_view::npos &&
           std::ranges::none_of(others, [&](std::string_view other) { return sameName(other, word); });
}

} // namespace

bool isMeasuredCell(std::string_view cell)
{
    cell = trimmed(cell);
    const std::size_t end = lengthOfNumber(cell);
    const std::string_view unit = trimmed(cell.substr(end));
    const bool degrees = (unit == "C" || unit == "F") && cell.find_first_of(".,") != std::string_view::npos;
    if (unit.starts_with('[')) {
        return end > 0 && Unit::spelled(withoutBrackets(unit));
    }
    return end > 0 && unit.find(':') == std::string_view::npos && !unit.empty() && Unit::spelled(unit) &&
           (!hasOtherMeanings(unit) || unit == "W" || unit == "V" || unit == "m" || degrees);
}

CellUnits::CellUnits(const UnitHints& hints, std::string_view tag, Unit unit)
    : m_hints(hints), m_tag(tag), m_quantity(unit.quantity())
{
}

CellUnits::Parts CellUnits::partsOf(std::string_view cell)
{
    cell = trimmed(cell);
    const std::size_t sign = cell.starts_with('(') ? 1 : lengthOfSign(cell);
    if (const std::size_t currency = lengthOfPrefix(cell.substr(sign), {"$", "US$", "€", "£", "¥", "₹"})) {
        m_signedNumber.assign(cell.substr(0, sign)).append(trimmed(cell.substr(sign + currency)));
        const bool whole = (!m_signedNumber.empty() && lengthOfNumber(m_signedNumber) == m_signedNumber.size()) ||
                           !sizeInAccounts(m_signedNumber).empty();
        return whole ? Parts{m_signedNumber, cell.substr(sign, currency)} : Parts();
    }
    if (cell.starts_with('(') && cell.ends_with(')')) {
        const std::size_t close = 1 + lengthOfNumber(cell.substr(1));
        m_signedNumber.assign(cell.substr(0, close)).push_back(')');
        const std::string_view rest = cell.substr(close, cell.size() - 1 - close);
        const std::size_t gap = lengthOfSpace(rest);
        return close > 1 ? Parts{m_signedNumber, trimmed(rest.substr(gap)), gap > 0} : Parts();
    }
    std::size_t end = lengthOfNumber(cell);
    end += end > 0 && cell.substr(end).starts_with('-') && lengthOfSpace(cell.substr(end + 1)) > 0 ? 1 : 0;
    const std::size_t space = lengthOfSpace(cell.substr(end));
    return end > 0 ? Parts{cell.substr(0, end), trimmed(cell.substr(end + space)), space > 0} : Parts();
}

Unit CellUnits::lookUp(std::string_view spelling)
{
    if (spelling != m_lastSpelling) {
        m_lastSpelling = spelling;
        // The marks that a spelling may have within it would make units of "5.m" and "3_d".
        const bool marked = std::string_view("._^*").find(spelling.front()) != std::string_view::npos;
        const std::string_view bare = spelling.starts_with('[') ? withoutBrackets(spelling) : spelling;
        m_lastUnit = marked ? Unit() : m_hints.unitOf(bare);
        // A workbook's style may show "m" for millions.
        m_lastUnit.doubtful =
            m_lastUnit && bare != spelling && hasOtherMeanings(bare) && !m_hints.suggest(m_lastUnit.quantity());
    }
    return m_lastUnit;
}

bool CellUnits::isUnit(const Parts& parts, Unit unit) const
{
    if (!unit) {
        const bool inEveryCell = parts.spaced && !m_sawPlain && m_withWord > 1 && parts.unit == m_word;
        return isUnitWithoutQuantity(parts.unit) ||
               ((inEveryCell || parts.unit == m_tag) && mayBeUnknownUnit(parts.unit));
    }
    if (parts.unit.size() > 1 || !hasOtherMeanings(parts.unit) || unit.quantity() == m_quantity) {
        return true;
    }
    // A letter may be a compass point as in "71.1 W", a multiplier as in "5K", or part of a name as in "12A".
    const bool multiplier = std::string_view("kKBt").find(parts.unit.front()) != std::string_view::npos;
    const bool suggested = m_hints.suggest(unit.quantity());
    if (m_hints.suggest(Quantity::None) && !suggested) {
        return false;
    }
    const bool likely = parts.spaced || suggested;
    return multiplier ? likely && !m_sawPlain : likely || !m_sawPlain;
}

std::string_view CellUnits::split(std::string_view cell, Unit& unit)
{
    const Parts parts = partsOf(cell);
    if (parts.unit.empty()) {
        m_sawPlain = m_sawPlain || !parts.number.empty();
        return cell;
    }
    const Unit own = lookUp(parts.unit);
    if (!isUnit(parts, own)) {
        return cell;
    }
    m_quantity = own && parts.unit.size() > 1 ? own.quantity() : m_quantity;
    // A bare degree under "Temp (°F)" is one of those.
    unit = own ? own : unit;
    return parts.number;
}

std::string_view CellUnits::preview(std::string_view cell)
{
    const Parts parts = partsOf(cell);
    if (parts.unit.empty()) {
        m_sawPlain = m_sawPlain || !parts.number.empty();
        return cell;
    }
    if (const Unit own = lookUp(parts.unit); own && parts.unit.size() > 1) {
        m_quantity = own.quantity();
    }
    if (m_word.empty()) {
        m_word = parts.unit;
        m_withWord = 1;
    } else {
        m_withWord = m_withWord > 0 && parts.unit == m_word ? m_withWord + 1 : 0;
    }
    return parts.number;
}

} // namespace tidemark
