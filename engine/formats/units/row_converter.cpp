#include "engine/formats/units/row_converter.h"

#include <algorithm>

namespace tidemark {

RowConverter::RowConverter(UnitTurn turn, std::function<bool()> stopping, std::function<void(const std::string&)> tell)
    : m_turn(std::move(turn)), m_stopping(std::move(stopping)), m_tell(std::move(tell))
{
}

const UnitConversion& RowConverter::conversionOf(Unit unit, Known& known, std::string_view variable,
                                                 std::string_view input)
{
    for (const auto& [met, conversion] : known) {
        if (met == unit) {
            return conversion;
        }
    }
    if (!unit) { // Readings without a unit stay as they are.
        return known.emplace_back(unit, UnitConversion()).second;
    }
    const UnitTurn::Answer answer = m_turn.settle(unit, input, m_stopping, variable);
    if (!answer.note.empty()) {
        m_tell(answer.note);
    }
    ++m_unitsMet;
    return known.emplace_back(unit, UnitConversion(unit, answer.leading)).second;
}

Readings RowConverter::convert(const Row& row, std::string_view input)
{
    Known& known = row.variable.empty() ? m_ofUnnamed : m_ofVariables[row.variable];
    bool changes = false;
    for (const Unit unit : row.units) {
        changes = conversionOf(unit, known, row.variable, input).changesReadings() || changes;
    }
    if (!changes) {
        return row.readings;
    }
    m_readings.clear();
    for (std::size_t i = 0; i < row.readings.size(); ++i) {
        const Unit unit = row.units[std::min(i, row.units.size() - 1)];
        m_readings.add(conversionOf(unit, known, row.variable, input)(row.readings.value(i)));
    }
    return m_readings;
}

} // namespace tidemark
