#pragma once

#include "engine/formats/per_variable.h"
#include "engine/formats/row.h"
#include "engine/formats/units/leading_units.h"
#include "engine/formats/units/unit_conversion.h"

namespace tidemark {

/// Gives rows' readings in their variable's leading unit. It is the last step before they are kept, so that everything
/// before it, such as the search for missing-value codes, sees them as they were written. One thread uses it.
class RowConverter {
public:
    /// `tell` gets a note for each unit that is converted.
    RowConverter(UnitTurn turn, std::function<bool()> stopping, std::function<void(const std::string&)> tell);

    /// The row must have units. The result is valid until the next call. Throws UnitConflict.
    Readings convert(const Row& row, std::string_view input);
    /// A unit counts once for each variable that has had it.
    std::size_t unitsMet() const { return m_unitsMet; }

private:
    using Known = std::vector<std::pair<Unit, UnitConversion>>;

    const UnitConversion& conversionOf(Unit unit, Known& known, std::string_view variable, std::string_view input);

    UnitTurn m_turn;
    std::function<bool()> m_stopping;
    std::function<void(const std::string&)> m_tell;
    Known m_ofUnnamed;
    PerVariable<Known> m_ofVariables;
    std::size_t m_unitsMet = 0;
    ReadingBuffer m_readings;
};

} // namespace tidemark
