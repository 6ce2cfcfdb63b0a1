#pragma once

#include <forward_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser; // NOLINT(readability-identifier-naming): libcsv's

namespace tidemark {

using RowCells = std::span<const std::string_view>;

/// Splits CSV rows into trimmed cells.
class CsvCells {
public:
    /// A space stands for any run of spaces and tabs.
    explicit CsvCells(char separator);
    CsvCells(const CsvCells&) = delete;
    CsvCells& operator=(const CsvCells&) = delete;
    ~CsvCells();

    enum class Outcome {
        Complete,
        /// A quoted cell goes on in the next line.
        Open,
        /// The row went on past its first line and then broke the rules of quoting, so its opening quote was a stray.
        Broken,
    };

    /// Starts a row, or continues an open one.
    Outcome addLine(std::string_view line);
    /// Forgets an open row.
    void reset();

    /// The cells of the row just completed. They may point into its line.
    RowCells cells() const { return m_cells; }
    /// Appends a space and the next cell to this cell.
    void joinWithNext(std::size_t cell);

private:
    Outcome addQuotedLine(std::string_view line);
    bool parse(std::string_view text);
    void splitPlain(std::string_view line);
    bool splitSimplyQuoted(std::string_view line);
    void splitWords(std::string_view line);

    std::unique_ptr<csv_parser> m_parser;
    char m_separator;
    std::vector<std::string_view> m_cells;
    /// The text of the cells that are not just a part of the line.
    std::forward_list<std::string> m_texts;
    bool m_open = false;
};

/// Appends text as one CSV cell that a spreadsheet shows as text: quoted where needed, and after an apostrophe if it
/// could be taken for a formula.
void appendCsvText(std::string& out, std::string_view text);

} // namespace tidemark
