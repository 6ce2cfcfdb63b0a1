// The functions of TableRows that take in a header and its units. table_rows.cpp reads the rows.

#include "engine/formats/table/table_rows.h"

#include "engine/core/input_error.h"
#include "engine/formats/table/header_comments.h"
#include "engine/formats/time/time_columns.h"
#include "engine/formats/units/named_unit.h"
#include "engine/formats/units/unit_text.h"
#include "engine/formats/whole_input.h"

#include <fmt/format.h>

namespace tidemark {
namespace {

/// Adds the codes for a missing reading that the table declares to those that the user has given.
ParserSetup withDeclaredCodes(ParserSetup setup, const TableShape& shape, const ColumnRoles& roles)
{
    const ColumnNames values = namesOf(roles.values, shape.columns);
    for (const ColumnNames& codes : {codesInComments(setup.head.first(shape.linesBefore), values),
                                     shape.isRdb ? rdbMissingWords() : ColumnNames()}) {
        setup.choice.missing.insert(setup.choice.missing.end(), codes.begin(), codes.end());
    }
    return setup;
}

} // namespace

TableRows::TableRows(const ParserSetup& setup, const TableShape& shape, std::optional<std::size_t> labels)
    : m_sink(setup.sink), m_inputName(setup.inputName), m_choice(setup.choice), m_isRdb(shape.isRdb),
      m_ends(isWholeInput(setup.medium)),
      m_unitColumns(shape.columns, [&](std::size_t column) { return shape.allCellsOf(column); }),
      m_roles(shape, setup.choice, m_unitColumns.all(), labels),
      m_variables(shape, m_roles, setup.choice, setup.medium), m_hiddenStations(shape, m_roles, setup),
      m_cells(withDeclaredCodes(setup, shape, m_roles), usualMarkBetween(shape.separator)),
      m_filter(setup.choice.where), m_layout{"CSV", shape.columns, {}, {}, {}},
      m_variable(setup.choice.variables.empty() ? "" : setup.choice.variables.front())
{
    m_filtered = findColumns(shape.columns, m_filter.fields());
    m_location = LocationColumns::find(shape.columns);
    findUnits(shape);
    describeTimes(shape, setup.head.first(shape.linesBefore));
    std::vector<std::string> wholeTimes;
    for (const ColumnNames& row : shape.rows) {
        if (row.size() >= shape.columns.size()) {
            m_cells.previewTime(viewsOf(namesOf(m_roles.time, row)));
            if (m_roles.time.size() == (m_roles.zoneIsLast ? 2U : 1U)) {
                wholeTimes.push_back(row[m_roles.time.front()]);
            }
        }
        for (std::size_t value = 0; value < m_roles.values.size(); ++value) {
            const std::size_t column = m_roles.values[value];
            m_cells.preview(m_units.preview(value, column < row.size() ? row[column] : std::string_view()));
        }
    }
    previewOtherColumns(shape);
    m_cells.previewWholeTimes(wholeTimes);
    nameStations(shape.rows);
    describe(shape);
    if (shape.linesBefore > 0 && setup.medium == Medium::File) {
        m_layout.notes.insert(m_layout.notes.begin(),
                              fmt::format("the lines above the {} {} are passed over",
                                          shape.hasHeader ? "header" : "row", inQuotes(setup.head[shape.linesBefore])));
    }
}

/// Names, times and positions are written in ways of their own, so they say nothing of the readings' decimal mark.
void TableRows::previewOtherColumns(const TableShape& shape)
{
    std::vector<bool> isOther(shape.columns.size(), true);
    const auto position = m_location ? std::vector{m_location->latitude, m_location->longitude} : m_roles.time;
    for (const std::vector<std::size_t>& taken : {m_roles.values, m_roles.station, m_roles.time, position}) {
        std::ranges::for_each(taken, [&](std::size_t column) { isOther[column] = false; });
    }
    for (const ColumnNames& row : shape.rows) {
        for (std::size_t column = 0; column < std::min(row.size(), isOther.size()); ++column) {
            if (isOther[column]) {
                m_cells.previewOther(row[column]);
            }
        }
    }
}

/// A row of units is like ERDDAP's ",UTC,degree_C". A row that names a station is data, even if it is a bad row.
bool TableRows::isRowOfUnits(const ColumnNames& row) const
{
    if (row.size() < m_layout.columns.size() || withoutEmptyEnd(row).empty()) {
        return false;
    }
    if (std::ranges::any_of(row, looksLikeValue)) { // The unit of a salinity is "1e-3".
        return !m_roles.time.empty() && row[m_roles.time.front()] == "UTC";
    }
    const auto isBlank = [&](std::size_t column) { return row[column].size() <= 1 && plainUnit(row[column]).empty(); };
    const bool unnamed =
        m_roles.station.empty() ? !m_roles.time.empty() : std::ranges::all_of(m_roles.station, isBlank);
    const std::string_view stated = row[m_roles.values.front()];
    return unnamed || (looksLikeUnit(stated) && sizeInAccounts(stated).empty());
}

void TableRows::findUnits(const TableShape& shape)
{
    // Campbell's loggers follow the units with a row that says how each column was averaged.
    while (shape.hasHeader && m_linesOfUnits < std::min<std::size_t>(shape.rows.size(), 2) &&
           isRowOfUnits(shape.rows[m_linesOfUnits]) &&
           (m_linesOfUnits == 0 || shape.rows[m_linesOfUnits].front().empty())) {
        ++m_linesOfUnits;
    }
    adoptUnits(m_linesOfUnits > 0 ? shape.rows.front() : ColumnNames());
    m_layout.unit = m_units.label();
}

void TableRows::adoptUnits(const ColumnNames& rowOfUnits)
{
    const ColumnNames stated = rowOfUnits.empty() ? ColumnNames() : namesOf(m_roles.values, rowOfUnits);
    m_units = ValueUnits(m_layout.columns, m_roles.values, stated);
    m_units.setSources(m_unitColumns.sourcesOf(m_layout.columns, m_roles, m_choice.wide));
}

/// Files that are joined end to end each bring their row of units.
bool TableRows::adoptAsRowOfUnits(Cells cells)
{
    const bool adopts = m_linesOfUnits > 0 && m_lacking.empty() && cells.size() >= m_layout.columns.size() &&
                        Unit::spelled(withoutBrackets(cells[m_roles.values.front()])) &&
                        isRowOfUnits({cells.begin(), cells.end()});
    if (adopts) {
        adoptUnits({cells.begin(), cells.end()});
    }
    return adopts;
}

std::string TableRows::unitOf(const TableShape& shape, std::size_t column) const
{
    return m_linesOfUnits > 0 ? shape.rows.front()[column] : std::string(unitInName(shape.columns[column]));
}

void TableRows::describeTimes(const TableShape& shape, std::span<const std::string_view> titles)
{
    ColumnNames units(m_roles.time.size());
    std::ranges::transform(m_roles.time, units.begin(), [&](std::size_t column) { return unitOf(shape, column); });
    TimeStyle style = m_choice.times;
    style.zoneIsLast = m_roles.zoneIsLast;
    style.northAmerican = shape.isRdb;
    const ColumnNames names = namesOf(m_roles.time, shape.columns);
    style = styleByNames(style, names, units);
    if (style.zone.empty() && std::ranges::none_of(names, saysUtc) && std::ranges::none_of(units, saysUtc)) {
        takeZoneInComments(titles, shape.separator, style);
    }
    m_cells.describeTimes(style);
}

void TableRows::nameStations(std::span<const ColumnNames> firstRows)
{
    m_stations = m_choice.wide ? namesOf(m_roles.values, m_layout.columns) : ColumnNames();
    std::unordered_set<std::string> seen;
    for (std::size_t i = 0; i < m_stations.size(); ++i) {
        if (!seen.insert(m_stations[i]).second) {
            m_stations[i] += fmt::format(" (column {})", m_roles.values[i] + 1);
        }
    }
    m_twins.join(m_stations, m_roles.values, firstRows, m_layout.notes);
}

void TableRows::describe(const TableShape& shape)
{
    if (m_choice.wide) {
        m_layout.values = {"value"};
    } else if (!m_variables.name().empty()) {
        m_layout.values = {m_variables.name()};
    } else {
        const bool asAsked = m_roles.values.size() > m_choice.values.size() && !m_choice.values.empty();
        m_layout.values = asAsked ? m_choice.values : namesOf(m_roles.values, shape.columns);
    }
    m_layout.station = m_choice.wide ? ColumnNames{"each column"} : namesOf(m_roles.station, shape.columns);
    m_layout.numbered = shape.isNumbered;
    m_layout.time = namesOf(m_roles.time, shape.columns);
    m_layout.details = shape.description() + (m_linesOfUnits > 0 ? ", a row of units" : "") +
                       (m_cells.hasDecimalCommas() ? ", decimal commas" : "");
    if (m_roles.station.empty() && !m_choice.wide && m_choice.station.empty()) {
        m_layout.notes.push_back(
            fmt::format("no station column (see --station), so every row is from {}", inQuotes(m_inputName)));
    }
    if (m_roles.time.empty()) {
        m_layout.notes.emplace_back("no time column (see --time)");
    }
}

bool TableRows::readsLastColumn() const
{
    const std::size_t last = m_layout.columns.size() - 1;
    return std::ranges::count(m_roles.station, last) > 0 || std::ranges::count(m_roles.values, last) > 0 ||
           std::ranges::count(m_roles.time, last) > 0 || m_roles.group == last;
}

bool TableRows::adoptAsHeader(Cells cells)
{
    if (adoptAsRowOfUnits(cells)) {
        return true;
    }
    const std::optional<ColumnNames> columns = m_headers.read(cells, m_layout.columns);
    if (!columns) {
        return false;
    }
    m_lacking.clear();
    try {
        followHeader(*columns);
    } catch (const ColumnError& error) {
        if (!m_isRdb) {
            throw InputError(std::string("under a second header: ") + error.what());
        }
        m_lacking = std::string("under this site's header: ") + error.what();
        m_layout.columns = *columns;
        m_unitColumns = {};
    }
    return true;
}

void TableRows::followHeader(const ColumnNames& columns)
{
    skipSummaries();
    const ColumnNames& old = m_layout.columns;
    const ColumnNames ofUnits = namesOf(m_unitColumns.all(), old);
    UnitColumns unitColumns(columns, [&](std::size_t column) { // A number marks one that has held no units so far.
        const bool heldOthers = std::ranges::count(ofUnits, columns[column]) < std::ranges::count(old, columns[column]);
        return heldOthers ? ColumnNames{"0"} : ColumnNames();
    });
    TableRoles roles = m_roles;
    roles.follow(columns, unitColumns.all());
    m_filtered = findColumns(columns, m_filter.fields());
    m_roles = std::move(roles);
    m_unitColumns = std::move(unitColumns);
    m_layout.columns = columns;
    m_variables.follow(columns);
    m_hiddenStations.follow(columns);
    m_location = LocationColumns::find(columns);
    adoptUnits({});
    nameStations({});
}

} // namespace tidemark
