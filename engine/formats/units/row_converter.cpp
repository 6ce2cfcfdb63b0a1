#include "engine/formats/units/row_converter.h"

#include <algorithm>

namespace tidemark {

RowConverter::RowConverter(UnitTurn turn, std::function<bool()> stopping, std::function<void(const std::string&)> tell)
    : m_turn(std::move(turn)), m_stopping(std::move(stopping)), m_tell(std::move(tell))
{
}

const UnitConversion& RowConverter::conversionOf(Unit unit, std::string_view input)
{
    for (const auto& [known, conversion] : m_known) {
        if (known == unit) {
            return conversion;
        }
    }
    const UnitTurn::Answer answer = m_turn.settle(unit, input, m_stopping);
    if (!answer.note.empty()) {
        m_tell(answer.note);
    }
    return m_known.emplace_back(unit, UnitConversion(unit, answer.leading)).second;
}

Readings RowConverter::convert(const Row& row, std::string_view input)
{
    bool changes = false;
    for (const Unit unit : row.units) {
        changes = conversionOf(unit, input).changesReadings() || changes;
    }
    if (!changes) {
        return row.readings;
    }
    m_readings.clear();
    for (std::size_t i = 0; i < row.readings.size(); ++i) {
        m_readings.add(conversionOf(row.units[std::min(i, row.units.size() - 1)], input)(row.readings.value(i)));
    }
    return m_readings;
}

} // namespace tidemark
