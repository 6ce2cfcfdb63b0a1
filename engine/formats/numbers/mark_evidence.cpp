#include "engine/formats/numbers/mark_evidence.h"

#include "engine/core/digits.h"
#include "engine/core/text.h"

#include <algorithm>
#include <cmath>

namespace tidemark {

bool MarkEvidence::addPlain(std::string_view cell)
{
    std::string_view size = trimmed(cell);
    size.remove_prefix(size.starts_with('-') || size.starts_with('+') ? 1 : 0);
    const std::string_view whole(size.begin(), std::ranges::find_if_not(size, isDigit));
    const std::string_view rest = size.substr(whole.size());
    if (!rest.starts_with('.')) {
        // Negative ones are left out, since codes for missing readings are written without decimals.
        const bool isCount = rest.empty() && !cell.starts_with('-');
        tens = tens || (isCount && whole.size() == 2);
        hundreds = hundreds || (isCount && whole.size() == 3);
        return false;
    }
    if (rest.size() != 4 || whole.empty() || whole.size() > 3 || whole.front() == '0' ||
        !std::ranges::all_of(rest.substr(1), isDigit)) {
        point = true;
        return false;
    }
    ambiguousPoint = true;
    trailingZero = trailingZero || rest.back() == '0';
    return true;
}

bool MarkEvidence::add(std::string_view cell, const WrittenNumber& number)
{
    const auto has = [cell](char mark) { return cell.find(mark) != std::string_view::npos; };
    if (number.withPoint && number.withComma) {
        const bool ambiguous = number.withPoint != number.withComma;
        ambiguousPoint = ambiguousPoint || (ambiguous && has('.'));
        ambiguousComma = ambiguousComma || (ambiguous && has(','));
        trailingZero = trailingZero || (ambiguous && cell.ends_with('0'));
        return ambiguous;
    }
    point = point || number.withPoint;
    comma = comma || number.withComma;
    hundreds = hundreds || std::abs(number.withComma.value_or(0)) >= 100;
    grouped = grouped || (number.withPoint && has(',')) || (number.withComma && has('.'));
    return false;
}

void MarkEvidence::add(std::string_view cell)
{
    if (parseNumber(cell)) {
        addPlain(cell);
    } else {
        add(cell, WrittenNumber(cell));
    }
}

void MarkEvidence::add(const MarkEvidence& more)
{
    for (bool MarkEvidence::* const sign :
         {&MarkEvidence::point, &MarkEvidence::comma, &MarkEvidence::grouped, &MarkEvidence::ambiguousPoint,
          &MarkEvidence::ambiguousComma, &MarkEvidence::trailingZero, &MarkEvidence::tens, &MarkEvidence::hundreds}) {
        this->*sign = this->*sign || more.*sign;
    }
}

} // namespace tidemark
