#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser; // NOLINT(readability-identifier-naming): libcsv's

namespace tidemark {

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

    /// The cells of the row just completed.
    std::span<const std::string> cells() const { return std::span(m_cells).first(m_count); }
    /// Appends a space and the next cell to this cell.
    void joinWithNext(std::size_t cell);

private:
    bool parse(std::string_view text);
    void addCell(std::string_view text);
    void splitPlain(std::string_view line);
    void splitWords(std::string_view line);

    std::unique_ptr<csv_parser> m_parser;
    /// The strings are reused from row to row, to save allocations.
    std::vector<std::string> m_cells;
    std::size_t m_count = 0;
    bool m_open = false;
};

/// Appends text as one CSV cell that a spreadsheet shows as text: quoted where needed, and after an apostrophe if it
/// could be taken for a formula.
void appendCsvText(std::string& out, std::string_view text);

} // namespace tidemark
