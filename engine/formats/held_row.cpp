#include "engine/formats/held_row.h"

namespace tidemark {

HeldRow::HeldRow(const Row& row, std::size_t line)
    : m_row(row), m_line(line), m_station(row.station), m_text(row.text), m_readings(row.readings),
      m_units(row.units.begin(), row.units.end())
{
    m_row.station = {};
    m_row.text = {};
    m_row.readings = {};
    m_row.units = {};
    m_row.inPlace = false;
}

Row HeldRow::row() const
{
    Row row = m_row;
    row.station = m_station;
    row.text = m_text;
    row.readings = m_readings;
    row.units = m_units;
    return row;
}

std::size_t HeldRow::bytes() const
{
    return sizeof(HeldRow) + m_station.size() + m_text.size() + m_readings.view().bytes().size() +
           m_units.size() * sizeof(Unit);
}

void HeldRow::append(const HeldRow& other)
{
    m_readings.append(other.m_readings);
    m_units.insert(m_units.end(), other.m_units.begin(), other.m_units.end());
}

} // namespace tidemark
