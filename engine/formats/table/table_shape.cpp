#include "engine/formats/table/table_shape.h"

#include "engine/core/text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/numbers/accounting_signs.h"
#include "engine/formats/numbers/written_number.h"
#include "engine/formats/table/header_comments.h"
#include "engine/formats/text/csv_cells.h"
#include "engine/formats/time/date_text.h"
#include "engine/formats/units/measured_cell.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace tidemark {
namespace {

using Cells = std::span<const std::string>;

struct Line {
    ColumnNames cells;
    /// The number of cells, without the empty ones at the end.
    std::size_t filled = 0;
    /// The number of cells that are numbers or dates.
    std::size_t values = 0;
    bool comment = false;
    /// Whether it has a date and a time of day as neighbours.
    bool joinable = false;

    Cells front() const { return Cells(cells).first(filled); }
    bool isData() const { return values > 0 && !comment; }
    bool fitsUnder(const Line& header, char separator) const
    {
        const std::size_t spare = separator == ' ' && joinable ? 1 : 0;
        return isData() && cells.size() >= header.filled && filled <= header.filled + spare;
    }
};
using Lines = std::vector<Line>;

template <class Cell>
auto findDateAndClock(std::span<const Cell> cells)
{
    return std::ranges::adjacent_find(cells, [](std::string_view date, std::string_view clock) {
        return looksLikeClock(clock) && looksLikeDate(date);
    });
}

/// A number with a unit is a value only beside another in its column, since a header may name a depth as "10 m".
void countMeasuredCells(Lines& lines)
{
    const auto isMeasured = [&](std::size_t line, std::size_t column) {
        return line < lines.size() && column < lines[line].filled && isMeasuredCell(lines[line].cells[column]);
    };
    for (std::size_t line = 0; line < lines.size(); ++line) {
        for (std::size_t column = 0; column < lines[line].filled; ++column) {
            if (isMeasured(line, column) && (isMeasured(line - 1, column) || isMeasured(line + 1, column))) {
                ++lines[line].values;
            }
        }
    }
}

Lines split(std::span<const std::string_view> head, char separator)
{
    Lines lines(head.size());
    CsvCells splitter(separator);
    for (std::size_t i = 0; i < head.size(); ++i) {
        Line& line = lines[i];
        std::string_view text = trimmed(head[i]).starts_with('#') ? trimmed(head[i]) : head[i];
        line.comment = text.starts_with('#') && !text.starts_with("#,") && !text.starts_with("#;");
        if (splitter.addLine(text.substr(line.comment ? 1 : 0)) != CsvCells::Outcome::Complete) {
            splitter.reset();
        }
        if (separator == ' ') {
            joinClockAndHalf(splitter);
        }
        line.cells.assign(splitter.cells().begin(), splitter.cells().end());
        line.filled = withoutEmptyEnd(line.cells).size();
        line.values = std::ranges::count_if(line.cells, looksLikeValue);
        line.joinable = separator == ' ' && findDateAndClock(Cells(line.cells)) != Cells(line.cells).end();
    }
    countMeasuredCells(lines);
    // R writes the names of its rows in a column that has no name.
    if (lines.size() > 1 && lines[0].values == 0 && lines[0].filled > 1 && head[0].starts_with('"') &&
        head[1].starts_with("\"1\"") && lines[1].cells.size() == lines[0].cells.size() + 1) {
        lines[0].cells.insert(lines[0].cells.begin(), "");
        ++lines[0].filled;
    }
    return lines;
}

/// A data frame whose columns have no names is written under ",0,1,2".
bool countsColumns(const Line& line)
{
    std::size_t column = 1;
    while (column < line.filled && line.cells[column] == std::to_string(column - 1)) {
        ++column;
    }
    return line.filled > 1 && line.cells[0].empty() && column == line.filled;
}

/// Two lines with a date in the same column are both rows, whatever else they hold.
bool shareADate(const Line& line, const Line& next)
{
    for (std::size_t column = 0; line.values > 0 && column < std::min(line.filled, next.filled); ++column) {
        if (looksLikeDate(line.cells[column]) && looksLikeDate(next.cells[column])) {
            return true;
        }
    }
    return false;
}

/// Titles such as "Station,Oslo" and "Height,12" look like a header and a row. But more titles or a gap follow, and
/// then the real header, right above the first of the rows that go on to the end.
bool isTitle(const Lines& lines, std::size_t at)
{
    const auto last = std::ranges::find_if(lines.rbegin(), lines.rend(), &Line::isData);
    if (lines[at].filled < 2 || last == lines.rend()) {
        return false;
    }
    const auto likeLast = [&](const Line& line) {
        return line.isData() && line.cells.size() == last->cells.size() &&
               looksLikeValue(line.cells[0]) == looksLikeValue(last->cells[0]);
    };
    const auto below = std::span(lines).subspan(at + 1);
    const std::span between(below.begin(), std::ranges::find_if(below, likeLast));
    const auto gap = std::ranges::find_if(between, [](const Line& line) { return line.filled == 0 || line.isData(); });
    return std::any_of(gap, between.end(), [&](const Line& line) {
        // A sheet pads its titles with empty cells, so a row with gaps at its end fits under them.
        const bool wider = line.filled > lines[at].filled && line.filled <= last->cells.size();
        const bool names = line.values == 0 ? wider || lines[at].filled == 2
                                            : wider && !looksLikeValue(line.cells[0]) && looksLikeDate(last->cells[0]);
        return names && !line.comment && line.filled >= last->filled && line.cells != lines[at].cells;
    });
}

/// With --decimal-comma, "1,5" alone on its line is one cell.
bool isOneColumn(std::span<const std::string_view> head)
{
    return std::ranges::all_of(head, [](std::string_view line) {
        return line.find(',') == std::string_view::npos || looksLikeValue(trimmed(line)) || isMeasuredCell(line);
    });
}

/// How good a header a line would make. Earlier members count for more.
struct HeaderScore {
    /// The line has rows below that fit it, and is not such a row itself.
    bool headsRows = false;
    std::ptrdiff_t expectedNames = 0;
    bool severalCells = false;

    auto operator<=>(const HeaderScore&) const = default;
};

struct Candidate {
    HeaderScore score{false, -1, false};
    std::size_t line = 0;
    char separator = ',';
    std::size_t width = 0;
    /// Whether the line could just as well be a row.
    bool doubtful = false;
};

Candidate scoreAsHeader(const Lines& lines, std::size_t at, char separator, const ColumnChoice& choice)
{
    const Line& line = lines[at];
    if (line.comment && line.filled > 0 && startsAnnotation('#' + line.cells.front())) {
        return {};
    }
    const auto fits = [&](const Line& other) { return other.fitsUnder(line, separator); };
    const auto row = std::ranges::find_if(std::span(lines).subspan(at + 1), fits);
    const bool hasRow = row != std::span(lines).subspan(at + 1).end() && line.filled > 1;
    const bool isRow = hasRow && shareADate(line, *row);
    const auto isExpected = [&](const std::string& cell) { return !parseNumber(cell) && isExpectedName(cell, choice); };
    const std::ptrdiff_t expected = isRow ? 0 : std::ranges::count_if(line.front(), isExpected);
    // A header may have numbers for names, as in "Zeit,44013,44014".
    const bool overDates = hasRow && !looksLikeValue(line.cells[0]) && looksLikeDate(row->cells[0]);
    const bool named = expected > 0 || overDates || (choice.wide && hasRow && !looksLikeValue(line.cells[0])) ||
                       (at == 0 && hasRow && countsColumns(line));
    const bool doubtful = isRow || (line.values > 0 && !named);
    const bool amongRows = expected == 0 && at > 0 && fits(lines[at - 1]) && lines[at - 1].values > 1;
    // A row of data may hold an expected name by chance, but it holds numbers too.
    const std::ptrdiff_t sure = std::max<std::ptrdiff_t>(expected - (line.values > 0 ? 1 : 0), 0);
    const bool title = expected < 2 && isTitle(lines, at);
    return {{hasRow && !doubtful && !amongRows && !title, sure, line.filled > 1 && !line.comment},
            at,
            separator,
            line.filled,
            doubtful};
}

/// Among equal scores, the first line wins, and then the separator that splits it into the most cells.
Candidate findHeader(const std::map<char, Lines>& splits, const ColumnChoice& choice)
{
    Candidate best;
    for (const char separator : {',', ';', '\t', '|', ' '}) {
        const Lines& lines = splits.at(separator);
        for (std::size_t at = 0; at < lines.size(); ++at) {
            const Candidate candidate = scoreAsHeader(lines, at, separator, choice);
            const bool earlier = std::pair(at, best.width) < std::pair(best.line, candidate.width);
            // Any prose has spaces, so a space must be clearly better than another separator.
            const bool better = separator == ' ' && best.separator != ' '
                                    ? candidate.score.headsRows && candidate.score > best.score
                                    : candidate.score > best.score || (candidate.score == best.score && earlier);
            best = better ? candidate : best;
        }
    }
    return best;
}

/// For a table without a header: the separator and width under which most cells are values, and its first such row.
Candidate findFirstRow(const std::map<char, Lines>& splits)
{
    Candidate best;
    std::size_t most = 0;
    for (const char separator : {',', ';', '\t', '|', ' '}) {
        const Lines& lines = splits.at(separator);
        std::map<std::size_t, std::size_t> valuesByWidth;
        for (const Line& line : lines) {
            // "a;20,5" has one value either way, but commas leave a separator inside a cell.
            const bool clean = separator != ',' || std::ranges::none_of(line.cells, [](std::string_view cell) {
                                   return cell.find_first_of(";\t|") != std::string_view::npos;
                               });
            valuesByWidth[line.cells.size()] += line.isData() ? 2 * line.values - (clean ? 0 : 1) : 0;
        }
        for (const auto& [width, values] : valuesByWidth) {
            if (values <= most) {
                continue;
            }
            most = values;
            best = {{}, lines.size(), separator, 0, true};
            for (std::size_t at = 0; at < lines.size(); ++at) {
                if (lines[at].cells.size() == width && lines[at].isData()) {
                    best.line = std::min(best.line, at);
                    // A separator at the end of every row explains one empty last cell, but no more.
                    best.width = std::max({best.width, lines[at].filled, width - 1});
                }
            }
        }
    }
    return best;
}

/// Empties the comments that name the columns, and those around them, since their words and numbers could pass for a
/// header or a row. The last comment may be a header all the same.
std::vector<std::string_view> withoutPreamble(std::span<const std::string_view> head)
{
    std::vector<std::string_view> lines(head.begin(), head.end());
    const auto isComment = [](std::string_view line) {
        return trimmed(line).empty() || line.starts_with('#') || line.starts_with('*');
    };
    auto end = std::ranges::find_if_not(lines, isComment);
    if (end != lines.begin() && end[-1].starts_with('#') && end[-1].find_first_of(":=") == std::string_view::npos) {
        --end;
    }
    std::fill(lines.begin(), end, "#");
    return lines;
}

} // namespace

bool looksLikeValue(std::string_view cell)
{
    return parseNumber(cell) || looksLikeDate(cell) || WrittenNumber(cell).isNumber() ||
           (cell.size() > 3 && !sizeInAccounts(cell).empty());
}

void joinClockAndHalf(CsvCells& row)
{
    const RowCells cells = row.cells();
    const auto found = std::ranges::adjacent_find(cells, [](std::string_view clock, std::string_view half) {
        return (sameName(half, "am") || sameName(half, "pm")) && looksLikeClock(clock);
    });
    if (found != cells.end()) {
        row.joinWithNext(found - cells.begin());
    }
}

void joinDateAndClock(CsvCells& row)
{
    const RowCells cells = row.cells();
    if (const auto date = findDateAndClock(cells); date != cells.end()) {
        row.joinWithNext(date - cells.begin());
    }
}

TableShape::TableShape(const ParserSetup& setup)
{
    ColumnNames named = namesInComments(setup.head);
    findLayout(named.empty() ? std::vector(setup.head.begin(), setup.head.end()) : withoutPreamble(setup.head),
               setup.choice);
    isNumbered = !hasHeader && (setup.choice.noHeader || named.size() != columns.size());
    if (!hasHeader && !isNumbered) {
        columns = std::move(named);
    }
    std::ranges::transform(columns, columns.begin(), plainName);
    isRdb = hasHeader && !rows.empty() && areColumnFormats(viewsOf(withoutEmptyEnd(rows.front())));
    if (isRdb) {
        rows.front().clear();
    }
    findRowsOfData();
}

void TableShape::findLayout(std::span<const std::string_view> head, const ColumnChoice& choice)
{
    std::map<char, Lines> splits;
    for (const char each : {',', ';', '\t', '|', ' '}) {
        const auto hasIt = [each](std::string_view line) { return line.find(each) != std::string_view::npos; };
        splits[each] = each == ',' || std::ranges::any_of(head, hasIt) ? split(head, each) : Lines();
    }
    const bool measured = 2 * std::ranges::count_if(head, isMeasuredCell) >= std::ssize(head);
    if (measured) { // The space before a unit separates no columns.
        splits[' '].clear();
    }
    const bool oneColumn = choice.decimalComma && isOneColumn(head);
    if (oneColumn) {
        splits[','] = split(head, ';');
    }
    Candidate found = findHeader(splits, choice);
    if (found.doubtful || choice.noHeader || found.score == HeaderScore()) {
        const Candidate first = findFirstRow(splits);
        const Lines& split = splits[first.separator];
        const auto isFilled = [](const Line& line) { return line.filled > 0 && !line.comment; };
        const auto isRow = [&](const Line& line) {
            return line.isData() && line.cells.size() == split[first.line].cells.size();
        };
        isMostlyRows = 2 * std::ranges::count_if(split, isRow) > std::ranges::count_if(split, isFilled);
        // One cell of text heads one column, unless the lines are numbers between spaces.
        const bool headless = found.doubtful || choice.noHeader || (first.width > 1 && isMostlyRows);
        hasHeader = first.width == 0 || !headless;
        found = hasHeader ? found : first;
    }
    separator = oneColumn && found.separator == ',' ? ';' : found.separator;
    linesBefore = found.line;
    Lines& lines = splits[found.separator];
    for (const Line& line : std::span(lines).first(found.line)) {
        groupKey = line.comment && line.filled > 0 && line.cells.front() == "group" ? line.cells : groupKey;
    }
    if (hasHeader) {
        columns.assign(lines[found.line].front().begin(), lines[found.line].front().end());
    }
    for (std::size_t column = 1; !hasHeader && column <= found.width; ++column) {
        columns.push_back(std::to_string(column));
    }
    const std::span<Line> below = std::span(lines).subspan(found.line + (hasHeader ? 1 : 0));
    const auto fitAsTheyAre = std::ranges::count_if(
        below, [this](const Line& line) { return line.joinable && line.cells.size() <= columns.size(); });
    joinsDates =
        separator == ' ' && (fitAsTheyAre == 0 || 2 * fitAsTheyAre < std::ranges::count_if(below, &Line::joinable));
    for (Line& line : below) {
        if (joinsDates && line.joinable && line.cells.size() == columns.size() + 1) {
            const auto date = line.cells.begin() + (findDateAndClock(Cells(line.cells)) - Cells(line.cells).begin());
            *date += ' ' + date[1];
            line.cells.erase(date + 1);
        }
        rows.push_back(line.comment ? ColumnNames() : std::move(line.cells));
    }
}

std::string TableShape::description() const
{
    const std::map<char, std::string> names = {
        {',', "commas"}, {';', "semicolons"}, {'\t', "tabs"}, {'|', "bars"}, {' ', "spaces"}};
    return (columns.size() > 1 ? names.at(separator) : "one column") +
           (hasHeader ? ", a header" : (isNumbered ? ", no header" : ", names in comments"));
}

} // namespace tidemark
