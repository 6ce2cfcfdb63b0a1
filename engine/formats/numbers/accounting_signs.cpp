#include "engine/formats/numbers/accounting_signs.h"

#include "engine/core/digits.h"
#include "engine/core/text.h"
#include "engine/formats/numbers/written_number.h"

#include <algorithm>
#include <cmath>

namespace tidemark {

std::string_view sizeInAccounts(std::string_view cell)
{
    std::string_view size;
    if (cell.starts_with('(') && cell.ends_with(')')) {
        size = trimmed(cell.substr(1, cell.size() - 2));
    } else if (cell.ends_with('-')) {
        size = trimmed(cell.substr(0, cell.size() - 1));
    }
    // "12.-" and "12,-" are prices without cents.
    const bool unsignedNumber = !size.empty() && isDigit(size.back()) && (isDigit(size.front()) || size.front() == '.');
    return unsignedNumber && WrittenNumber(size).isNumber() ? size : std::string_view();
}

void AccountingSigns::preview(std::string_view cell)
{
    std::optional<double> value = parseNumber(cell);
    if (!value) {
        const WrittenNumber number(cell);
        value = number.withPoint ? number.withPoint : number.withComma;
    }
    if (value && std::isfinite(*value) && *value > -999) { // Lower ones are often codes.
        ++m_count;
        m_lowest = std::min(m_lowest, *value);
        m_highest = std::max(m_highest, *value);
        m_fractions = m_fractions || *value != std::trunc(*value);
    }
}

bool AccountingSigns::isNegative(std::string_view cell, double size) const
{
    if (cell.ends_with('-')) { // "3-" is a step of a scale of one digit, such as Kp.
        return cell.size() > 2 || m_highest > 9;
    }
    const bool hasMinus = m_lowest < 0;
    const bool footnote = cell.size() == 3 && m_fractions;
    // Yearbooks put an estimate in brackets. It lies among its neighbours, and they lie far from 0.
    const bool estimate =
        m_count >= 4 && m_highest < 1.5 * m_lowest && size > m_lowest / 1.25 && size < m_highest * 1.25;
    return !hasMinus && !footnote && !estimate;
}

} // namespace tidemark
