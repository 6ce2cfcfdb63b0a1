#include "engine/formats/netcdf/profile_joiner.h"

#include "engine/core/batch.h"
#include "engine/core/input_error.h"
#include "engine/core/text.h"

namespace tidemark {

void ProfileJoiner::add(const Row& row, std::size_t number, std::string_view scheme, const std::string& cycle)
{
    constexpr std::string_view primary = "Primary";
    const bool ofSameReport = m_held && row.station == m_station &&
                              (row.time == m_held->time || (!scheme.empty() && !cycle.empty() && cycle == m_cycle));
    if (!ofSameReport || sameName(scheme.substr(0, primary.size()), primary) ||
        m_readings.size() + row.readings.size() > maxUpdateReadings) {
        finish();
        m_held = row;
        m_number = number;
        m_station = row.station;
        m_cycle = cycle;
    }
    m_readings.append(row.readings);
    m_units.insert(m_units.end(), row.units.begin(), row.units.end());
}

void ProfileJoiner::finish()
{
    if (m_held) {
        m_held->station = m_station;
        m_held->readings = m_readings;
        m_held->units = m_units;
        try {
            m_sink.row(*m_held);
        } catch (const BadRow& bad) {
            if (m_readings.view().anyFinite()) {
                m_sink.badRow(m_number, bad.what());
            }
        }
    }
    m_held.reset();
    m_readings.clear();
    m_units.clear();
}

} // namespace tidemark
