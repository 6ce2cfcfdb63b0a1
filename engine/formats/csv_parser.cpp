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

bool isNumber(const std::string& cell)
{
    return parseNumber(cell).has_value();
}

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
            // A row of data may hold an expected name by chance, but it holds numbers too.
            const std::ptrdiff_t expected = std::ranges::count_if(
                cells, [&](const std::string& cell) { return isExpectedName(cell, setup.choice); });
            const std::ptrdiff_t doubt = std::ranges::any_of(cells, isNumber) ? 1 : 0;
            const std::pair score = {std::max<std::ptrdiff_t>(expected - doubt, 0), cells.size() > 1 && !comment};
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
          m_mostLinesInRow(setup.medium == Medium::Link ? 0 : mostLinesInRow),
          m_countsBanner(setup.medium != Medium::File), m_decimalCommas(header.separator == ';'),
          m_splitter(header.separator), m_roles(assignRoles(header.columns, setup.choice)),
          m_layout{"CSV", header.columns, {}, {}, {}}
    {
        for (const std::size_t column : m_roles.values) {
            m_layout.values.push_back(header.columns[column]);
        }
        if (header.linesBefore > 0 && !m_countsBanner) {
            m_layout.notes.push_back("the lines above the header " + inQuotes(setup.head[header.linesBefore]) +
                                     " are passed over");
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
            if (--m_linesToPass > 0 && m_countsBanner && !trimmed(line).empty() && !trimmed(line).starts_with('#')) {
                throw BadRow(inQuotes(line) + " comes before the header");
            }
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
            const bool comment = m_openRow.empty() && trimmed(line).starts_with('#');
            m_openRow.clear();
            m_openBytes = 0;
            try {
                readRow(m_splitter.cells(), comment);
            } catch (const BadRow& bad) {
                if (!adoptAsHeader(withoutEmptyEnd(m_splitter.cells()))) {
                    m_sink.badRow(first, bad.what());
                }
            }
            return;
        }
        m_openRow.push_back({std::string(line), number});
        m_openBytes += line.size();
        if (outcome == CsvCells::Outcome::Broken || m_openRow.size() > m_mostLinesInRow || m_openBytes > maxLineBytes) {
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

    /// Files joined end to end may order their columns differently.
    bool adoptAsHeader(Cells cells)
    {
        const ColumnNames& old = m_layout.columns;
        const auto names = [&](const std::vector<std::size_t>& columns) {
            ColumnNames chosen(columns.size());
            std::ranges::transform(columns, chosen.begin(), [&](std::size_t column) { return old[column]; });
            return chosen;
        };
        const auto known = [&](const std::string& cell) {
            return !cell.empty() && !isNumber(cell) &&
                   std::ranges::any_of(old, [&](const std::string& name) { return sameName(name, cell); });
        };
        if (std::ranges::count_if(cells, known) < 2 || cells.front().starts_with('#')) {
            return false;
        }
        const ColumnNames columns(cells.begin(), cells.end());
        try {
            m_roles = assignRoles(columns,
                                  {m_layout.values, m_roles.station ? old[*m_roles.station] : "", names(m_roles.time)});
        } catch (const ColumnError& error) {
            throw InputError(std::string("under a second header there is ") + error.what());
        }
        m_layout.columns = columns;
        return true;
    }

    void readRow(Cells cells, bool comment)
    {
        const Cells filled = withoutEmptyEnd(cells);
        const std::size_t width = m_layout.columns.size();
        const bool fits = cells.size() >= width && filled.size() <= width;
        if (filled.empty() || std::ranges::equal(filled, m_layout.columns) ||
            (comment && (!fits || filled.size() == 1))) {
            return;
        }
        if (comment) {
            throw BadRow("the row starts with #, like a comment; if it is data, put its first cell in quotes");
        }
        if (!fits) {
            throw BadRow(fmt::format("the row has {} columns and the header {}", cells.size(), width));
        }
        m_readings.clear();
        for (const std::size_t column : m_roles.values) {
            m_readings.push_back(readValue(cells[column]));
        }
        m_sink.row({m_roles.station ? cells[*m_roles.station] : m_inputName, readTime(cells), m_readings,
                    m_readings.size() == 1, m_roles.station.has_value()});
    }

    float readValue(const std::string& cell)
    {
        const std::size_t comma = m_decimalCommas ? cell.find(',') : std::string::npos;
        if (comma == std::string::npos) {
            if (m_sawDecimalComma && cell.size() > 4 && cell[cell.size() - 4] == '.') {
                throw BadRow(inQuotes(cell) + " has a point that may group thousands, in a file with decimal commas");
            }
            return parseReading(cell);
        }
        m_sawDecimalComma = true;
        m_text = cell;
        m_text[comma] = '.';
        return parseReading(parseNumber(m_text) ? m_text : cell);
    }

    std::optional<Time> readTime(Cells cells)
    {
        if (m_roles.time.empty()) {
            return std::nullopt;
        }
        m_timeParts.clear();
        for (const std::size_t column : m_roles.time) {
            m_timeParts.emplace_back(cells[column]);
        }
        return m_times.readParts(m_timeParts);
    }

    RowSink& m_sink;
    std::string m_inputName;
    std::size_t m_linesToPass;
    /// On a link, waiting for a quote to close would hold up the rows that follow.
    std::size_t m_mostLinesInRow;
    bool m_countsBanner;
    bool m_decimalCommas;
    bool m_sawDecimalComma = false;
    CsvCells m_splitter;
    ColumnRoles m_roles;
    Layout m_layout;
    TimeReader m_times;
    std::vector<NumberedLine> m_openRow;
    std::size_t m_openBytes = 0;
    std::deque<NumberedLine> m_toReadAgain;
    std::vector<float> m_readings;
    std::vector<std::string_view> m_timeParts;
    std::string m_text;
};

} // namespace

std::unique_ptr<LineParser> openCsvParser(const ParserSetup& setup)
{
    const Header header = findHeader(setup);
    if (!hasExpectedName(header.columns, setup.choice) && std::ranges::any_of(header.columns, isNumber)) {
        throw NotData("its first row holds numbers; put a row of column names above it, such as time,station,value, or "
                      "read lines like b2,2.5,2.7 with --no-header");
    }
    return std::make_unique<CsvParser>(setup, header);
}

} // namespace tidemark
