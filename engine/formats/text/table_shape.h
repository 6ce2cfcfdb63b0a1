#pragma once

#include "engine/formats/text/line_parser.h"

namespace tidemark {

class CsvCells;

/// How a table is laid out, as its first lines show.
struct TableShape {
    /// Throws nothing: any text has some shape.
    explicit TableShape(const ParserSetup& setup);

    /// The first column of dates, with the first of times of day if the dates have none.
    std::vector<std::size_t> columnsOfTimes() const;
    /// Those that hold neither numbers nor dates.
    std::vector<std::size_t> columnsOfText() const;
    /// Such as "semicolons, header in line 2".
    std::string description() const;

    /// A space stands for any run of spaces and tabs.
    char separator = ',';
    /// Above the header or, if there is none, the first row.
    std::size_t linesBefore = 0;
    bool hasHeader = true;
    /// Of a table without one. If not, it may be prose with numbers in it.
    bool isMostlyRows = true;
    /// Between spaces: whether a date and a time of day stand under one name.
    bool joinsDates = false;
    /// Without a header, their numbers.
    ColumnNames columns;
    /// The lines that follow the header, however many cells they have.
    std::vector<ColumnNames> rows;
};

/// Whether it is a number, with either decimal mark, or a date.
bool looksLikeValue(std::string_view cell);

std::span<const std::string> withoutEmptyEnd(std::span<const std::string> cells);

/// Between spaces, "3:04 PM" is two cells, and so is "2026-01-31 12:00".
void joinClockAndHalf(CsvCells& row);
void joinDateAndClock(CsvCells& row);

} // namespace tidemark
