#pragma once

#include "engine/formats/xlsx/cell_styles.h"
#include "engine/formats/xlsx/sheet_survey.h"
#include "engine/formats/xlsx/xml_part.h"

namespace tidemark {

/// "AB12" is in column 28. It is 0 if the place is not given.
std::size_t columnOfPlace(const QString& place);

/// The texts that cells refer to by their position. Its functions throw InputError.
class SharedStrings {
public:
    void read(XmlPart& strings);
    std::string_view at(std::size_t index) const;
    /// Whether one of them is a number such as "7,5".
    bool showDecimalComma() const { return m_decimalComma; }

private:
    std::string m_all;
    std::vector<std::uint32_t> m_ends;
    bool m_decimalComma = false;
};

/// What all sheets of a workbook need for their cells.
struct CellContext {
    SharedStrings strings;
    std::vector<CellStyle> styles;
    bool countsFrom1904 = false;
    /// Set by programs that write formulas without computing them. Some put 0 in the place of the result.
    bool awaitsCalculation = false;
    /// The user has named the comma as the decimal mark of numbers that are text.
    bool decimalComma = false;
    /// Of the sheet that is read.
    SheetSurvey survey = {};
};

/// Reads the rows of a sheet as texts. Its functions throw InputError.
class SheetRows {
public:
    struct Cell {
        /// From 0.
        std::size_t column = 0;
        std::string text;
        /// That of a number's style.
        std::string_view unit = {};
    };

    SheetRows(ByteSource& bytes, const CellContext& context);

    /// Moves to the next row that has a cell which is not empty. False at the end.
    bool next();
    /// From 1, as the spreadsheet shows it.
    std::size_t number() const { return m_number; }
    /// Those that are not empty, from left to right.
    const std::vector<Cell>& cells() const { return m_cells; }

private:
    void readCells();
    Cell readCell(std::size_t column);
    std::string textOf(const QString& type, const QString& value, const CellStyle& style) const;

    XmlPart m_xml;
    const CellContext& m_context;
    bool m_inData;
    std::size_t m_number = 0;
    std::vector<Cell> m_cells;
};

} // namespace tidemark
