// Tables, separated by commas, semicolons, tabs, bars or spaces.

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/table/header_comments.h"
#include "engine/formats/table/rdb_sites.h"
#include "engine/formats/table/table_rows.h"
#include "engine/formats/table/variable_rows.h"
#include "engine/formats/text/csv_cells.h"
#include "engine/formats/text/line_splitter.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

namespace tidemark {
namespace {

/// A quoted cell that has not ended after this many lines is taken for a stray quote.
constexpr std::size_t mostLinesInRow = 100;

/// `Rows` is TableRows, or with --variables VariableRows.
template <class Rows>
class CsvParser final : public LineParser {
public:
    CsvParser(const ParserSetup& setup, const TableShape& shape)
        : m_sink(setup.sink), m_rows(setup, shape), m_bannerLines(setup.medium != Medium::File ? shape.linesBefore : 0),
          m_linesToSkip(shape.linesBefore + (shape.hasHeader ? 1 : 0) + m_rows.linesOfUnits()),
          m_mostLinesInRow(setup.medium == Medium::Link ? 0 : mostLinesInRow), m_spaced(shape.separator == ' '),
          m_joinsDates(shape.joinsDates), m_isRdb(shape.isRdb), m_separator(shape.separator),
          m_splitter(shape.separator)
    {
    }

    const Layout& layout() const override { return m_rows.layout(); }

    void parse(std::string_view line, std::size_t number) override
    {
        if (m_linesToSkip > 0) {
            --m_linesToSkip;
            const bool banner = m_bannerLines > 0;
            m_bannerLines -= banner ? 1 : 0;
            if (banner && !trimmed(line).empty() && !trimmed(line).starts_with('#') && !line.starts_with('*')) {
                throw BadRow(inQuotes(line) + " comes before the header");
            }
            return;
        }
        addLine(line, number);
        readAgain();
    }

    std::string_view openEndOf(std::string_view line) const override
    {
        const std::size_t separator = m_spaced ? line.find_last_of(" \t") : line.rfind(m_separator);
        return m_rows.readsLastColumn() ? trimmed(line.substr(separator + 1)) : std::string_view();
    }

    void finish() override
    {
        while (!m_openRow.empty()) {
            giveUpOpenRow();
            readAgain();
        }
        m_rows.finish();
    }

private:
    struct NumberedLine {
        std::string text;
        std::size_t number;
    };

    void addLine(std::string_view line, std::size_t number)
    {
        const CsvCells::Outcome outcome = m_splitter.addLine(line);
        if (outcome == CsvCells::Outcome::Complete && m_openRow.empty()) {
            readRow(line, number);
        } else {
            addToOpenRow(line, number, outcome);
        }
    }

    [[gnu::noinline]] void addToOpenRow(std::string_view line, std::size_t number, CsvCells::Outcome outcome)
    {
        if (outcome == CsvCells::Outcome::Complete) {
            const std::size_t first = m_openRow.front().number;
            m_openRow.clear();
            m_openBytes = 0;
            readRow({}, first);
            return;
        }
        m_openRow.push_back({std::string(line), number});
        m_openBytes += line.size();
        if (outcome == CsvCells::Outcome::Broken || m_openRow.size() > m_mostLinesInRow || m_openBytes > maxLineBytes) {
            giveUpOpenRow();
        }
    }

    /// `line` is empty for a row of several lines.
    void readRow(std::string_view line, std::size_t number)
    {
        if (m_spaced) {
            joinWordsOfTime();
        }
        try {
            if (isOrdinary(m_splitter.cells()) || isRow(m_splitter.cells(), trimmed(line).starts_with('#'))) {
                m_rows.read(m_splitter.cells(), line, number);
            }
        } catch (const BadRow& bad) {
            if (!m_rows.adoptAsHeader(m_splitter.cells())) {
                m_sink.badRow(number, bad.what());
            }
        }
    }

    /// A quick test that spares most rows isRow().
    bool isOrdinary(RowCells cells) const
    {
        const ColumnNames& columns = m_rows.layout().columns;
        return cells.size() == columns.size() && !cells.front().empty() && cells.front().front() != '#' &&
               cells.front().size() != columns.front().size() && !m_isRdb;
    }

    void joinWordsOfTime()
    {
        const std::size_t width = m_rows.layout().columns.size();
        if (m_splitter.cells().size() > width) {
            joinClockAndHalf(m_splitter);
        }
        if (m_joinsDates && m_splitter.cells().size() == width + 1) {
            joinDateAndClock(m_splitter);
        }
    }

    /// Only the row with the stray quote is lost. The lines that were taken to be inside the quote are read again.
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

    /// False for a blank row, a comment or a repeat of the header. Throws BadRow.
    [[gnu::noinline]] bool isRow(RowCells cells, bool comment) const
    {
        const RowCells filled = withoutEmptyEnd(cells);
        const std::size_t width = m_rows.layout().columns.size();
        const bool fits = cells.size() >= width && filled.size() <= width;
        if (filled.empty() || std::ranges::equal(filled, m_rows.layout().columns) ||
            (comment && (!fits || filled.size() == 1 || m_spaced || startsAnnotation(filled.front()))) ||
            (m_isRdb && areColumnFormats(filled))) {
            return false;
        }
        if (comment) {
            throw BadRow("the row starts with #, like a comment; if it is data, put its first cell in quotes");
        }
        if (!fits) {
            throw BadRow(fmt::format("the row has {} columns and the {} {}", cells.size(),
                                     layout().numbered ? "first" : "header", width));
        }
        return true;
    }

    RowSink& m_sink;
    Rows m_rows;
    /// This many of the lines to skip are a banner, and count as bad rows.
    std::size_t m_bannerLines;
    std::size_t m_linesToSkip;
    /// On a link, waiting for a quote to close would hold up the rows that follow.
    std::size_t m_mostLinesInRow;
    bool m_spaced;
    bool m_joinsDates;
    bool m_isRdb;
    char m_separator;
    CsvCells m_splitter;
    std::vector<NumberedLine> m_openRow;
    std::size_t m_openBytes = 0;
    std::deque<NumberedLine> m_toReadAgain;
};

/// Under one name, "512 498 730" may be one number or three. A row such as "998" shows that spaces group thousands.
void refuseSpacedNumbers(const ParserSetup& setup, const TableShape& shape)
{
    if (shape.columns.size() != 1 || !shape.hasHeader || setup.choice.decimalComma || setup.choice.decimalPoint) {
        return;
    }
    const auto isNumber = [](std::string_view text) { return parseNumber(text).has_value(); };
    const auto isSpaced = [&](std::string_view line) {
        const std::vector<std::string> parts = splitList(line, ' ');
        return parts.size() > 1 && std::ranges::all_of(parts, isNumber);
    };
    const auto rows = setup.head.subspan(std::min(shape.linesBefore + 1, setup.head.size()));
    const auto spaced = std::ranges::find_if(rows, isSpaced);
    if (spaced != rows.end() && std::ranges::none_of(rows, isNumber)) {
        throw InputError(fmt::format("{} may be one number or several; give --decimal-point if spaces group thousands, "
                                     "or --no-header --value 1-{} if they separate readings",
                                     inQuotes(*spaced), splitList(*spaced, ' ').size()));
    }
}

std::unique_ptr<LineParser> createCsvParser(const ParserSetup& setup, const TableShape& shape)
{
    if (setup.choice.variables.empty()) {
        return std::make_unique<CsvParser<TableRows>>(setup, shape);
    }
    return std::make_unique<CsvParser<VariableRows>>(setup, shape);
}

std::unique_ptr<LineParser> openSite(const ParserSetup& setup)
{
    return createCsvParser(setup, TableShape(setup));
}

} // namespace

std::unique_ptr<LineParser> openCsvParser(const ParserSetup& setup)
{
    const TableShape shape(setup);
    // A live stream may have been joined after its header, and prose may have numbers in it.
    const bool fromItsStart = setup.medium == Medium::File || (setup.medium == Medium::Pipe && setup.choice.wide);
    if (shape.isNumbered && (!fromItsStart || !shape.isMostlyRows) && !choosesByNumber(setup.choice) &&
        !setup.choice.noHeader) {
        throw NotData("its first row holds numbers; put a row of column names above it, choose columns by number with "
                      "--value, or read lines like b2,2.5,2.7 with --no-header");
    }
    if (shape.columns.empty()) {
        throw NotData("it has no cell that is not empty");
    }
    refuseSpacedNumbers(setup, shape);
    try {
        return createCsvParser(setup, shape);
    } catch (const ColumnError& lack) {
        const bool chosen = !setup.choice.values.empty() || !setup.choice.variables.empty();
        if (!shape.isRdb || shape.separator != '\t' || setup.medium != Medium::File || !chosen) {
            throw;
        }
        return createSiteSeeker(setup, lack, openSite);
    }
}

} // namespace tidemark
