#include "engine/formats/table/table_rows.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"

#include <fmt/format.h>

namespace tidemark {

[[gnu::always_inline]] inline void TableRows::addValue(Cells cells, std::size_t value)
{
    const std::optional<std::size_t> beside = m_units.sourceOf(value);
    m_cells.addReading(
        m_units.numberIn(value, cells[m_roles.values[value]], beside ? cells[*beside] : std::string_view()),
        m_readings);
}

void TableRows::read(Cells cells, std::string_view line, std::size_t number)
{
    if (!m_lacking.empty()) {
        throw BadRow(m_lacking);
    }
    if (m_roles.variable && !m_variables.selects(cells[*m_roles.variable])) {
        if (std::ranges::count(cells, m_layout.columns[*m_roles.variable]) > 0) {
            adoptAsHeader(cells);
        }
        return;
    }
    if (!m_filter.keeps([&](std::size_t field) { return cells[m_filtered[field]]; })) {
        const std::string& name = m_layout.columns[m_filtered.front()];
        if (std::ranges::any_of(cells, [&](std::string_view cell) { return sameName(cell, name); })) {
            adoptAsHeader(cells);
        } else {
            adoptAsRowOfUnits(cells);
        }
        return;
    }
    holdOrRead(cells, line, number);
}

void TableRows::readChosen(Cells cells, std::string_view line, std::size_t number)
{
    holdOrRead(cells, line, number);
}

[[gnu::always_inline]] inline void TableRows::holdOrRead(Cells cells, std::string_view line, std::size_t number)
{
    if (m_ends && m_summaries.hold(cells[m_roles.station.empty() ? 0 : m_roles.station.front()], cells, line, number)) {
        return;
    }
    if (!m_summaries.empty()) {
        readHeldRows();
    }
    readKept(cells, line, number, m_stamp);
}

void TableRows::readHeldRows()
{
    for (const SummaryRows::Held& held : m_summaries.take()) {
        try {
            readKept(viewsOf(held.cells), held.line, held.number, nullptr);
        } catch (const BadRow& bad) {
            m_sink.badRow(held.number, bad.what());
        }
    }
}

void TableRows::skipSummaries()
{
    for (const SummaryRows::Held& held : m_summaries.take()) {
        m_sink.badRow(held.number, inQuotes(held.line) + " ends the table, and sums up the rows above it");
    }
}

void TableRows::readKept(Cells cells, std::string_view line, std::size_t number, Stamp* stamp)
{
    if (m_choice.wide) {
        readWide(cells, number);
        return;
    }
    m_readings.clear();
    m_units.startRow();
    for (std::size_t value = 0; value < m_roles.values.size(); ++value) {
        addValue(cells, value);
    }
    const std::string_view station = stationOf(cells);
    const std::optional<Time> time =
        stamp == nullptr ? readTime(cells, station) : readStamp(*stamp, cells, station).time;
    m_variables.check(cells);
    m_hiddenStations.check(cells, station, time, m_readings);
    m_sink.row({station, time, m_readings, m_readings.size() == 1, !m_roles.station.empty(), false, line,
                stamp == nullptr ? locationOf(cells) : stamp->location, m_units.ofRow(), false, m_variable,
                m_roles.group ? std::optional(cells[*m_roles.group]) : std::nullopt, 0, m_variables.statedVariable()});
}

[[gnu::noinline]] const TableRows::Stamp& TableRows::readStamp(Stamp& stamp, Cells cells, std::string_view station)
{
    if (!stamp.isRead) {
        stamp.time =
            m_roles.time.empty() ? std::nullopt : std::optional(stamp.reader.time(timePartsOf(cells), station));
        stamp.location = locationOf(cells);
        stamp.isRead = true;
    }
    return stamp;
}

[[gnu::always_inline]] inline StatedLocation TableRows::locationOf(Cells cells) const
{
    return m_location ? readLocation(cells[m_location->latitude], cells[m_location->longitude]) : StatedLocation();
}

[[gnu::noinline]] void TableRows::readWide(Cells cells, std::size_t number)
{
    const std::optional<Time> time = readTime(cells, {});
    m_variables.check(cells);
    for (std::size_t i = 0; i < m_stations.size(); ++i) {
        try {
            if (m_twins.isRepeat(i, cells)) {
                continue;
            }
            m_readings.clear();
            m_units.startRow();
            addValue(cells, i);
            m_sink.row({.station = m_stations[i],
                        .time = time,
                        .readings = m_readings,
                        .oneReading = true,
                        .units = m_units.ofRow(),
                        .variable = m_variable,
                        .statedVariable = m_variables.statedVariable()});
        } catch (const BadRow& bad) {
            m_sink.badRow(number, fmt::format("under {}, {}", inQuotes(m_stations[i]), bad.what()));
        }
    }
}

std::string_view TableRows::stationOf(Cells cells)
{
    if (m_roles.station.size() < 2) {
        return m_roles.station.empty() ? std::string_view(m_inputName) : cells[m_roles.station.front()];
    }
    m_joinedName.clear();
    for (const std::size_t column : m_roles.station) {
        addNamePart(m_joinedName, cells[column]);
    }
    return m_joinedName;
}

[[gnu::always_inline]] inline TableRows::Cells TableRows::timePartsOf(Cells cells)
{
    if (m_roles.time.size() == 1) {
        return cells.subspan(m_roles.time.front(), 1);
    }
    m_timeParts.clear();
    for (const std::size_t column : m_roles.time) {
        m_timeParts.emplace_back(cells[column]);
    }
    if (m_roles.monthly) {
        m_timeParts.emplace_back("1");
    }
    return m_timeParts;
}

[[gnu::always_inline]] inline std::optional<Time> TableRows::readTime(Cells cells, std::string_view station)
{
    return m_roles.time.empty() ? std::nullopt : std::optional(m_cells.time(timePartsOf(cells), station));
}

void TableRows::finishRows()
{
    skipSummaries();
    if (m_ends) {
        m_hiddenStations.finish();
    }
}

void TableRows::finish()
{
    finishRows();
    if (m_ends) {
        m_variables.requireChosen();
    }
    m_filter.noteIfNoRows(m_sink);
}

} // namespace tidemark
