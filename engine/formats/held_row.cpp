#include "engine/formats/held_row.h"

namespace tidemark {

HeldRow::HeldRow(const Row& row, std::size_t line)
    : m_row(row), m_line(line), m_station(row.station), m_variable(row.variable), m_group(row.group.value_or("")),
      m_statedVariable(row.statedVariable), m_text(row.text), m_readings(row.readings),
      m_units(row.units.begin(), row.units.end())
{
    m_row.station = {};
    m_row.variable = {};
    m_row.statedVariable = {};
    m_row.group = row.group ? std::optional(std::string_view()) : std::nullopt;
    m_row.text = {};
    m_row.readings = {};
    m_row.units = {};
    m_row.inPlace = false;
}

Row HeldRow::row() const
{
    Row row = m_row;
    row.station = m_station;
    row.variable = m_variable;
    row.statedVariable = m_statedVariable;
    if (row.group) {
        row.group = m_group;
    }
    row.text = m_text;
    row.readings = m_readings;
    row.units = m_units;
    return row;
}

std::size_t HeldRow::bytes() const
{
    return sizeof(HeldRow) + m_station.size() + m_variable.size() + m_group.size() + m_text.size() +
           m_readings.view().bytes().size() + m_units.size() * sizeof(Unit);
}

void HeldRow::append(const HeldRow& other)
{
    m_readings.append(other.m_readings);
    m_units.insert(m_units.end(), other.m_units.begin(), other.m_units.end());
}

} // namespace tidemark
