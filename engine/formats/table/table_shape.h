#pragma once

#include "engine/formats/text/line_parser.h"

#include <functional>

namespace tidemark {

class CsvCells;

/// How a table is laid out, as its first lines show.
struct TableShape {
    /// It does not fail, since any text can be read as some table.
    explicit TableShape(const ParserSetup& setup);

    /// Whether most of the column's cells in the first rows pass the test. Empty ones do not count.
    bool holds(std::size_t column, const std::function<bool(std::string_view)>& test) const;
    bool holdsText(std::size_t column) const;
    /// The column's cell in each of the first rows of data.
    std::vector<std::string_view> cellsOf(std::size_t column) const;
    /// The same without empty and repeated ones.
    ColumnNames labelsOf(std::size_t column) const;
    /// The column's cell in each of the `rows` that has one, whether it is data or not.
    std::vector<std::string> allCellsOf(std::size_t column) const;
    /// Whether those rows that agree in the first column agree in the second.
    bool determines(std::size_t column, std::size_t other) const;
    /// The columns that hold neither numbers nor dates.
    std::vector<std::size_t> columnsOfText() const;
    /// The same table under a second header. The first rows keep the cells of the columns that it still has.
    TableShape under(const ColumnNames& header) const;
    /// A summary for the user, such as "semicolons, a header".
    std::string description() const;

    /// A space stands for any run of spaces and tabs.
    char separator = ',';
    /// The number of lines above the header or, if there is none, the first row.
    std::size_t linesBefore = 0;
    bool hasHeader = true;
    /// Whether neither a header nor comments name the columns.
    bool isNumbered = false;
    /// Whether it is in the RDB format of the USGS, which has a row of formats under each header.
    bool isRdb = false;
    /// For a table without a header: whether most lines are rows. If not, the text may be prose with numbers in it.
    bool isMostlyRows = true;
    /// In a table separated by spaces: whether a date and a time of day share one column name.
    bool joinsDates = false;
    /// The columns' names or, without a header, their numbers.
    ColumnNames columns;
    /// The lines that follow the header, however many cells they have.
    std::vector<ColumnNames> rows;
    /// The cells of InfluxDB's annotation "#group", if there is one.
    ColumnNames groupKey;

private:
    void findLayout(std::span<const std::string_view> head, const ColumnChoice& choice);
    void findRowsOfData();

    /// Positions in `rows`.
    std::vector<std::size_t> m_rowsOfData;
    /// The columns that came with a second header, of which the first rows show nothing.
    std::vector<std::size_t> m_laterColumns;
};

/// Whether the cell is a number, with either decimal mark, or a date.
bool looksLikeValue(std::string_view cell);

template <class Cells>
std::span<const typename Cells::value_type> withoutEmptyEnd(const Cells& cells)
{
    std::size_t filled = cells.size();
    while (filled > 0 && cells[filled - 1].empty()) {
        --filled;
    }
    return {cells.data(), filled};
}

inline std::vector<std::string_view> viewsOf(std::span<const std::string> cells)
{
    return {cells.begin(), cells.end()};
}

/// Splitting at spaces makes two cells of "3:04 PM" and of "2026-01-31 12:00". These functions join them again.
void joinClockAndHalf(CsvCells& row);
void joinDateAndClock(CsvCells& row);

} // namespace tidemark
