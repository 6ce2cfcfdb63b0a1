#include "engine/formats/roster/roster_file.h"

#include "engine/core/batch.h"
#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/format_list.h"
#include "engine/formats/name_check.h"
#include "engine/formats/table/table_shape.h"
#include "engine/formats/text/csv_cells.h"
#include "engine/formats/text/line_splitter.h"
#include "engine/formats/text/reading_text.h"
#include "engine/formats/undecoded.h"

#include <QFile>

#include <fmt/format.h>

#include <set>

namespace tidemark {
namespace {

constexpr qint64 mostRosterBytes = qint64{256} << 20;

/// A table's shape is found without reading rows.
class NoRows final : public RowSink {
public:
    void row(const Row& /*row*/) override {}
    void badRow(std::size_t /*line*/, std::string_view /*cause*/) override {}
};

class RosterRows {
public:
    explicit RosterRows(const ColumnNames& columns)
        : m_name(findUsual(columns, std::to_array<std::string_view>({"name"}))),
          m_group(findUsual(columns, std::to_array<std::string_view>({"group"}))),
          m_location(LocationColumns::find(columns)), m_columns(columns.size())
    {
        const std::vector<std::size_t> station = findStationColumns(columns);
        if (station.empty()) {
            throw InputError("a roster needs a column \"station\"; " + listColumns(columns));
        }
        m_station = station.front();
        if (!m_location &&
            (std::ranges::any_of(columns, namesLatitude) || std::ranges::any_of(columns, namesLongitude))) {
            throw InputError("a position needs both lat and lon; " + listColumns(columns));
        }
    }

    /// Throws BadRow.
    void add(RowCells cells)
    {
        cells = withoutEmptyEnd(cells);
        if (cells.size() > m_columns) {
            throw BadRow(fmt::format("it has {} cells, and the header {}", cells.size(), m_columns));
        }
        if (cells.empty()) {
            return;
        }
        const auto cellIn = [cells](std::optional<std::size_t> column) {
            return column && *column < cells.size() ? plainName(cells[*column]) : std::string();
        };
        const std::string station = cellIn(m_station);
        checkStationName(station);
        Roster::Entry& entry = m_roster.stations[station];
        if (m_roster.stations.size() > maxStations) {
            throw BadRow(fmt::format("it has more than the limit of {} stations", maxStations));
        }
        entry.name = entry.name.empty() ? cellIn(m_name) : entry.name;
        setGroup(station, cellIn(m_group), entry);
        if (m_location) {
            setLocation(station, cellIn(m_location->latitude), cellIn(m_location->longitude), entry);
        }
    }

    Roster take() { return std::move(m_roster); }

private:
    void setGroup(const std::string& station, const std::string& group, Roster::Entry& entry)
    {
        if (group.empty()) {
            return;
        }
        checkSeriesName({station, {}, group});
        if (!entry.group.empty() && entry.group != group) {
            throw BadRow(fmt::format("the station {} is in two groups, {} and {}", inQuotes(station),
                                     inQuotes(entry.group), inQuotes(group)));
        }
        entry.group = group;
        m_groups.insert(group);
        if (m_groups.size() > maxGroups) {
            throw BadRow(fmt::format("it has more than the limit of {} groups", maxGroups));
        }
    }

    static void setLocation(const std::string& station, const std::string& latitude, const std::string& longitude,
                            Roster::Entry& entry)
    {
        if (isWordForAGap(latitude) && isWordForAGap(longitude)) {
            return;
        }
        const std::optional<Location> location = readLocation(latitude, longitude).place;
        if (!location) {
            throw BadRow(fmt::format("the station {} is at {}, {}, which is no position in degrees north and east",
                                     inQuotes(station), inQuotes(latitude), inQuotes(longitude)));
        }
        if (entry.location && entry.location != location) {
            throw BadRow(fmt::format("the station {} has two positions", inQuotes(station)));
        }
        entry.location = location;
    }

    std::size_t m_station = 0;
    const std::optional<std::size_t> m_name;
    const std::optional<std::size_t> m_group;
    const std::optional<LocationColumns> m_location;
    const std::size_t m_columns;
    Roster m_roster;
    std::set<std::string> m_groups;
};

std::string textOfRoster(const std::string& path)
{
    QFile file(QString::fromStdString(path));
    if (!file.open(QIODevice::ReadOnly)) {
        throw InputError(file.errorString().toStdString());
    }
    std::string bytes;
    for (QByteArray piece; std::ssize(bytes) <= mostRosterBytes && !(piece = file.read(qint64{1} << 20)).isEmpty();) {
        bytes.append(piece.data(), piece.size());
    }
    if (std::ssize(bytes) > mostRosterBytes) {
        throw InputError(fmt::format("a roster has at most {} MiB", mostRosterBytes >> 20));
    }
    std::string text = decodeText(bytes);
    if (isBinary(text) || isUndecoded(text)) {
        throw InputError("a roster is a table in text; save it as CSV in UTF-8");
    }
    return text;
}

Roster rosterOf(std::string_view text)
{
    std::vector<std::string_view> lines;
    for (; !text.empty(); text.remove_prefix(lines.back().size() + 1)) {
        lines.push_back(text.substr(0, text.find('\n')));
    }
    constexpr std::size_t linesOfHead = 100;
    const std::span head = std::span(lines).first(std::min(lines.size(), linesOfHead));
    if (std::ranges::all_of(head, [](std::string_view line) { return trimmed(line).empty(); })) {
        throw InputError("the roster is empty");
    }
    NoRows none;
    const TableShape shape({head, "roster", {}, none});
    RosterRows rows(shape.columns);
    CsvCells row(shape.columns.size() == 1 ? ',' : shape.separator);
    CsvCells::Outcome outcome = CsvCells::Outcome::Complete;
    for (std::size_t line = shape.linesBefore + (shape.hasHeader ? 1 : 0); line < lines.size(); ++line) {
        if (outcome == CsvCells::Outcome::Complete && lines[line].starts_with('#')) {
            continue;
        }
        try {
            outcome = row.addLine(lines[line]);
            if (outcome == CsvCells::Outcome::Complete) {
                rows.add(row.cells());
            } else if (outcome == CsvCells::Outcome::Broken || line + 1 == lines.size()) {
                throw BadRow("a quote is not closed");
            }
        } catch (const BadRow& bad) {
            throw InputError(fmt::format("line {}: {}", line + 1, bad.what()));
        }
    }
    return rows.take();
}

} // namespace

Roster readRoster(const std::string& path)
{
    try {
        return rosterOf(textOfRoster(path));
    } catch (const InputError& error) {
        throw InputError(path + ": " + error.what());
    }
}

} // namespace tidemark
