// Tables with a header row, separated by commas, semicolons, tabs or bars.

#include "cell_text.h"
#include "csv_cells.h"
#include "input_error.h"
#include "line_parser.h"
#include "line_splitter.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

namespace tidemark {
namespace {

using Cells = std::span<const std::string>;

/// A quoted cell that has not ended after this many lines is taken for a stray quote.
constexpr std::size_t mostLinesInRow = 100;

struct Header {
    std::size_t linesBefore = 0;
    char separator = ',';
    ColumnNames columns;
};

Cells withoutEmptyEnd(Cells cells)
{
    while (!cells.empty() && cells.back().empty()) {
        cells = cells.first(cells.size() - 1);
    }
    return cells;
}

/// The line and separator that give the most expected names. Among equals: the first line with several cells.
Header findHeader(const ParserSetup& setup)
{
    Header best;
    std::pair<std::ptrdiff_t, bool> bestScore = {-1, false};
    for (std::size_t line = 0; line < setup.head.size(); ++line) {
        std::string_view text =
            trimmed(setup.head[line]).starts_with('#') ? trimmed(setup.head[line]) : setup.head[line];
        const bool comment = text.starts_with('#') && !text.starts_with("#,");
        text.remove_prefix(comment ? 1 : 0);
        for (const char separator : {',', ';', '\t', '|'}) {
            CsvCells splitter(separator);
            splitter.addLine(text);
            const Cells cells = withoutEmptyEnd(splitter.cells());
            const std::pair score = {
                std::ranges::count_if(cells,
                                      [&](const std::string& cell) { return isExpectedName(cell, setup.choice); }),
                cells.size() > 1 && !comment};
            const bool splitsFurther =
                score == bestScore && line == best.linesBefore && cells.size() > best.columns.size();
            if (score > bestScore || splitsFurther) {
                best = {line, separator, {cells.begin(), cells.end()}};
                bestScore = score;
            }
        }
    }
    return best;
}

class CsvParser final : public LineParser {
public:
    CsvParser(const ParserSetup& setup, const Header& header)
        : m_sink(setup.sink), m_inputName(setup.inputName), m_linesToPass(header.linesBefore + 1),
          m_decimalCommas(header.separator == ';'), m_splitter(header.separator),
          m_roles(assignRoles(header.columns, setup.choice)), m_layout{"CSV", header.columns, {}, {}, {}}
    {
        for (const std::size_t column : m_roles.values) {
            m_layout.values.push_back(header.columns[column]);
        }
        if (!m_roles.station) {
            m_layout.notes.push_back(
                fmt::format("no station column (see --station), so every row is from {}", inQuotes(m_inputName)));
        }
        if (m_roles.time.empty()) {
            m_layout.notes.emplace_back("no time column (see --time)");
        }
    }

    const Layout& layout() const override { return m_layout; }

    void parse(std::string_view line, std::size_t number) override
    {
        if (m_linesToPass > 0) {
            --m_linesToPass;
            return;
        }
        addLine(line, number);
        readAgain();
    }

    void finish() override
    {
        while (!m_openRow.empty()) {
            giveUpOpenRow();
            readAgain();
        }
    }

private:
    struct NumberedLine {
        std::string text;
        std::size_t number;
    };

    void addLine(std::string_view line, std::size_t number)
    {
        const CsvCells::Outcome outcome = m_splitter.addLine(line);
        if (outcome == CsvCells::Outcome::Complete) {
            const std::size_t first = m_openRow.empty() ? number : m_openRow.front().number;
            m_openRow.clear();
            m_openBytes = 0;
            try {
                readRow(m_splitter.cells());
            } catch (const BadRow& bad) {
                m_sink.badRow(first, bad.what());
            }
            return;
        }
        m_openRow.push_back({std::string(line), number});
        m_openBytes += line.size();
        if (outcome == CsvCells::Outcome::Broken || m_openRow.size() > mostLinesInRow || m_openBytes > maxLineBytes) {
            giveUpOpenRow();
        }
    }

    /// A stray quote costs its own row only: the lines that it swallowed are read again.
    void giveUpOpenRow()
    {
        m_splitter.reset();
        m_sink.badRow(m_openRow.front().number, "a quote is opened and not closed");
        m_toReadAgain.insert(m_toReadAgain.begin(), m_openRow.begin() + 1, m_openRow.end());
        m_openRow.clear();
        m_openBytes = 0;
    }

    void readAgain()
    {
        while (!m_toReadAgain.empty()) {
            const NumberedLine line = std::move(m_toReadAgain.front());
            m_toReadAgain.pop_front();
            addLine(line.text, line.number);
        }
    }

    void readRow(Cells cells)
    {
        const Cells filled = withoutEmptyEnd(cells);
        if (filled.empty() || std::ranges::equal(filled, m_layout.columns)) {
            return;
        }
        const std::size_t width = m_layout.columns.size();
        if (cells.size() < width || filled.size() > width) {
            if (cells.front().starts_with('#')) {
                return;
            }
            throw BadRow(fmt::format("the row has {} columns and the header {}", cells.size(), width));
        }
        m_readings.clear();
        for (const std::size_t column : m_roles.values) {
            m_readings.push_back(readValue(cells[column]));
        }
        m_sink.row({m_roles.station ? cells[*m_roles.station] : m_inputName, readTime(cells), m_readings,
                    m_readings.size() == 1});
    }

    float readValue(const std::string& cell)
    {
        const std::size_t comma = m_decimalCommas ? cell.find(',') : std::string::npos;
        if (comma == std::string::npos) {
            return parseReading(cell);
        }
        m_text = cell;
        m_text[comma] = '.';
        return parseReading(parseNumber(m_text) ? m_text : cell);
    }

    std::optional<Time> readTime(Cells cells)
    {
        if (m_roles.time.empty()) {
            return std::nullopt;
        }
        m_text.clear();
        for (const std::size_t column : m_roles.time) {
            m_text.append(cells[column]).push_back(' ');
        }
        return m_times.read(m_text);
    }

    RowSink& m_sink;
    std::string m_inputName;
    std::size_t m_linesToPass;
    bool m_decimalCommas;
    CsvCells m_splitter;
    ColumnRoles m_roles;
    Layout m_layout;
    TimeReader m_times;
    std::vector<NumberedLine> m_openRow;
    std::size_t m_openBytes = 0;
    std::deque<NumberedLine> m_toReadAgain;
    std::vector<float> m_readings;
    std::string m_text;
};

} // namespace

std::unique_ptr<LineParser> openCsvParser(const ParserSetup& setup)
{
    const Header header = findHeader(setup);
    const auto expected = [&](const std::string& name) { return isExpectedName(name, setup.choice); };
    const auto number = [](const std::string& name) { return parseNumber(name).has_value(); };
    if (std::ranges::none_of(header.columns, expected) && std::ranges::any_of(header.columns, number)) {
        throw NotData("its first row holds numbers; put a row of column names above it, such as time,station,value");
    }
    return std::make_unique<CsvParser>(setup, header);
}

} // namespace tidemark
