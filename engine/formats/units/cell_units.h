#pragma once

#include "engine/core/digits.h"
#include "engine/formats/units/unit_hints.h"

namespace tidemark {

/// Takes the units off the cells of one column, as in "45 %", "21.5°C" and "$12.50".
class CellUnits {
public:
    /// `tag` is what the header has for a unit, and `unit` is what that means, if it is known.
    CellUnits(const UnitHints& hints, std::string_view tag, Unit unit);

    /// A quick test, which may fail for a plain number too.
    static bool isPlainNumber(std::string_view cell)
    {
        if (cell.size() < 2) {
            return !cell.empty() && isDigit(cell.front());
        }
        const char beforeLast = cell[cell.size() - 2]; // Units such as "m3" and "m s-1" end in a digit too.
        return isDigit(cell.back()) && (isDigit(beforeLast) || beforeLast == '.' || beforeLast == ',') &&
               isDigit(cell[cell.front() == '-' ? 1 : 0]);
    }

    /// Returns the cell's number, valid until the next call, and sets `unit` if the cell has one. Any other cell is
    /// returned whole.
    std::string_view numberIn(std::string_view cell, Unit& unit)
    {
        if (isPlainNumber(cell)) {
            m_sawPlain = true;
            return cell;
        }
        return cell.empty() ? cell : split(cell, unit);
    }
    /// Looks at a cell that will be read later. Returns what may be its number.
    std::string_view preview(std::string_view cell);

    const UnitHints& hints() const { return m_hints; }

private:
    struct Parts {
        std::string_view number;
        std::string_view unit;
        bool spaced = false;
    };

    Parts partsOf(std::string_view cell);
    std::string_view split(std::string_view cell, Unit& unit);
    Unit lookUp(std::string_view spelling);
    bool isUnit(const Parts& parts, Unit unit) const;

    UnitHints m_hints;
    std::string m_tag;
    /// The quantity that the header or a cell has shown beyond doubt.
    Quantity m_quantity;
    bool m_sawPlain = false;
    /// The word after the previewed numbers, and how many had it. 0 once they differ.
    std::string m_word;
    std::size_t m_withWord = 0;

    std::string m_lastSpelling;
    Unit m_lastUnit;
    std::string m_signedNumber;
};

} // namespace tidemark
