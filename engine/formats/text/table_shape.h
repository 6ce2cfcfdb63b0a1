#pragma once

#include "engine/formats/text/line_parser.h"

namespace tidemark {

class CsvCells;

/// How a table is laid out, as its first lines show.
struct TableShape {
    /// It does not fail, since any text can be read as some table.
    explicit TableShape(const ParserSetup& setup);

    /// The first column of dates and, if the dates have no time of day, the first column of times of day.
    std::vector<std::size_t> columnsOfTimes() const;
    /// The columns that hold neither numbers nor dates.
    std::vector<std::size_t> columnsOfText() const;
    /// A summary for the user, such as "semicolons, a header".
    std::string description() const;

    /// A space stands for any run of spaces and tabs.
    char separator = ',';
    /// The number of lines above the header or, if there is none, the first row.
    std::size_t linesBefore = 0;
    bool hasHeader = true;
    /// For a table without a header: whether most lines are rows. If not, the text may be prose with numbers in it.
    bool isMostlyRows = true;
    /// In a table separated by spaces: whether a date and a time of day share one column name.
    bool joinsDates = false;
    /// The columns' names or, without a header, their numbers.
    ColumnNames columns;
    /// The lines that follow the header, however many cells they have.
    std::vector<ColumnNames> rows;
};

/// Whether the cell is a number, with either decimal mark, or a date.
bool looksLikeValue(std::string_view cell);

std::span<const std::string> withoutEmptyEnd(std::span<const std::string> cells);

/// Splitting at spaces makes two cells of "3:04 PM" and of "2026-01-31 12:00". These functions join them again.
void joinClockAndHalf(CsvCells& row);
void joinDateAndClock(CsvCells& row);

} // namespace tidemark
