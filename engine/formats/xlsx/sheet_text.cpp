#include "engine/formats/xlsx/sheet_text.h"

#include "engine/core/input_error.h"
#include "engine/formats/table/table_shape.h"
#include "engine/formats/units/unit.h"

#include <algorithm>
#include <set>

namespace tidemark {
namespace {

/// The columns that would hold the time, the station or what --where tests, if these cells were the header.
std::vector<std::size_t> keyColumnsUnder(std::span<const SheetRows::Cell> cells, const ColumnChoice& choice)
{
    ColumnNames names(cells.back().column + 1);
    for (const SheetRows::Cell& cell : cells) {
        names[cell.column] = cell.text;
    }
    std::vector<std::size_t> keys;
    const auto add = [&](const auto& find) {
        try {
            std::ranges::copy(find(), std::back_inserter(keys));
        } catch (const ColumnError&) { // NOLINT(bugprone-empty-catch): the cells are a title or a row of data.
        }
    };
    add([&] { return choice.time.empty() ? findTimeColumns(names) : findColumns(names, choice.time); });
    if (!choice.wide) {
        add([&] {
            return choice.station.empty() ? findStationColumns(names) : findColumnsOrNone(names, choice.station);
        });
    }
    for (const Condition& condition : choice.where) {
        add([&] { return std::vector{findColumn(names, condition.field)}; });
    }
    return keys;
}

void appendSheetCell(std::string& line, const std::string& text, bool mustQuote)
{
    if (!mustQuote && text.find_first_of(",;|\"") == std::string::npos) {
        line += text;
        return;
    }
    line += '"';
    for (const char c : text) {
        line.append(c == '"' ? 2 : 1, c);
    }
    line += '"';
}

class SheetText final : public ByteSource {
public:
    SheetText(std::shared_ptr<const void> owner, std::unique_ptr<ByteSource> xml, const CellContext& context,
              ColumnChoice choice, std::shared_ptr<UnpackLimit> limit)
        : m_owner(std::move(owner)), m_bytes(std::move(xml)), m_rows(*m_bytes, context), m_survey(context.survey),
          m_choice(std::move(choice)), m_limit(std::move(limit))
    {
    }

private:
    struct Line {
        std::size_t number = 0;
        std::size_t cells = 0;
        std::string text;
        /// The column that it names as the time without giving a unit, and where that name ends in the text.
        std::optional<std::pair<std::size_t, std::size_t>> timeName = std::nullopt;
    };

    std::size_t fill(std::span<char> room) override
    {
        if (m_given == m_text.size()) {
            m_text.clear();
            m_given = 0;
            addLines();
        }
        const std::size_t size = m_text.copy(room.data(), room.size(), m_given);
        m_given += size;
        return size;
    }

    double shareFilled() const override { return m_bytes->share(); }

    /// A sheet leaves out empty cells, and all lines of a table must have as many. So they are filled up to the widest.
    void addLines()
    {
        constexpr std::size_t linesAtOnce = 64;
        std::vector<Line> lines;
        for (std::size_t bytes = 0; lines.size() < linesAtOnce && bytes < (1U << 20) && m_rows.next();) {
            bytes += lines.emplace_back(currentLine()).text.size();
            m_width = std::max(m_width, lines.back().cells);
            if (m_lastNumber == 0) {
                moveTimesUnitToHeader(lines);
            }
        }
        for (const Line& line : lines) {
            // The byte-order mark overrides --encoding.
            m_text.append(m_lastNumber == 0 ? "\xef\xbb\xbf" : "").append(line.number - m_lastNumber - 1, '\n');
            m_text.append(line.text).append(m_width - line.cells, ',').push_back('\n');
            m_lastNumber = line.number;
        }
        m_limit->count(m_text.size());
        if (lines.empty()) {
            m_bytes->skipRest();
        }
    }

    /// A table states the unit of its times in the header, and a sheet may do so in a style such as `0 "min"`.
    void moveTimesUnitToHeader(std::vector<Line>& lines) const
    {
        for (Line& line : lines) {
            if (!line.timeName) {
                continue;
            }
            const auto [column, end] = *line.timeName;
            const auto& cells = m_rows.cells();
            const auto cell = std::ranges::find(cells, column, &SheetRows::Cell::column);
            if (cell != cells.end() && Unit::spelled(cell->unit).quantity() == Quantity::Interval) {
                line.text.insert(end, '[' + std::string(cell->unit) + ']');
                line.timeName.reset();
            }
        }
    }

    /// The column that alone would hold the time under this header, if its name is a plain word or two.
    std::optional<std::size_t> plainTimeColumn(std::span<const SheetRows::Cell> cells) const
    {
        ColumnChoice onlyTime;
        onlyTime.time = m_choice.time;
        onlyTime.wide = true;
        const std::vector<std::size_t> times = keyColumnsUnder(cells, onlyTime);
        const auto cell =
            times.size() == 1 ? std::ranges::find(cells, times.front(), &SheetRows::Cell::column) : cells.end();
        const auto isPlain = [](unsigned char c) { return std::isalpha(c) != 0 || c == ' ' || c == '_'; };
        if (cell == cells.end() || !std::ranges::all_of(cell->text, isPlain) || Unit::spelled(cell->text)) {
            return std::nullopt;
        }
        return cell->column;
    }

    /// A remark or a sum beside a row, beyond a column that has been empty from the top, is no part of the table.
    std::span<const SheetRows::Cell> withoutMargin(std::span<const SheetRows::Cell> cells)
    {
        if (!m_hasHeader) {
            m_hasHeader = cells.size() > 1 && std::ranges::none_of(cells, holdsValue);
            return cells;
        }
        const auto beyond = std::ranges::lower_bound(cells, m_width, {}, &SheetRows::Cell::column);
        const bool isMargin =
            beyond != cells.end() && beyond->column > m_width && std::any_of(cells.begin(), beyond, holdsValue);
        return isMargin ? std::span(cells.begin(), beyond) : cells;
    }

    /// A time or a station that is merged over several rows of data holds for each. A reading is not repeated.
    std::span<const SheetRows::Cell> withMergedKeys(std::span<const SheetRows::Cell> cells)
    {
        if (m_survey.lastMergedRows.empty() || !m_hasHeader) {
            return cells;
        }
        m_filled.assign(cells.begin(), cells.end());
        for (const std::size_t column : m_keyColumns) {
            const auto at = std::ranges::lower_bound(m_filled, column, {}, &SheetRows::Cell::column);
            if (at != m_filled.end() && at->column == column) {
                if (const auto last = m_survey.lastMergedRows.find({m_rows.number(), column + 1});
                    last != m_survey.lastMergedRows.end()) {
                    m_merged[column] = {*at, last->second};
                }
            } else if (const auto above = m_merged.find(column); above != m_merged.end() &&
                                                                 m_rows.number() <= above->second.second &&
                                                                 std::ranges::any_of(cells, holdsValue)) {
                m_filled.insert(at, above->second.first);
            }
        }
        return m_filled;
    }

    Line currentLine()
    {
        const std::span<const SheetRows::Cell> cells = withoutMargin(withMergedKeys(m_rows.cells()));
        std::optional<std::size_t> timeColumn;
        if (m_lastNumber == 0) { // The header is among the first lines.
            timeColumn = plainTimeColumn(cells);
            std::ranges::copy(keyColumnsUnder(cells, m_choice), std::inserter(m_keyColumns, m_keyColumns.end()));
        }
        // A station such as "#2" starts no comment.
        const bool looksLikeComment = cells.front().text.starts_with('#') && cells.size() > 1;
        Line line{m_rows.number(), 1, {}};
        for (const SheetRows::Cell& cell : cells) {
            line.text.append(cell.column + 1 - line.cells, ',');
            line.cells = cell.column + 1;
            appendSheetCell(line.text, cell.text, looksLikeComment && cell.column == 0);
            if (cell.column == timeColumn) {
                line.timeName.emplace(cell.column, line.text.size());
            }
            if (!cell.unit.empty() && !m_keyColumns.contains(cell.column)) { // A space might pass for the separator.
                line.text.append("[").append(cell.unit).push_back(']');
            }
        }
        return line;
    }

    std::shared_ptr<const void> m_owner;
    std::unique_ptr<ByteSource> m_bytes;
    SheetRows m_rows;
    const SheetSurvey& m_survey;
    ColumnChoice m_choice;
    /// Their numbers are written without the units of their styles, since they are no readings.
    std::set<std::size_t> m_keyColumns;
    /// By column, the latest merged cell and its last row.
    std::map<std::size_t, std::pair<SheetRows::Cell, std::size_t>> m_merged;
    std::vector<SheetRows::Cell> m_filled;
    std::shared_ptr<UnpackLimit> m_limit;
    bool m_hasHeader = false;
    std::size_t m_width = 0;
    std::size_t m_lastNumber = 0;
    std::string m_text;
    std::size_t m_given = 0;
};

} // namespace

bool holdsValue(const SheetRows::Cell& cell)
{
    return looksLikeValue(cell.text);
}

std::unique_ptr<ByteSource> createSheetText(std::shared_ptr<const void> owner, std::unique_ptr<ByteSource> xml,
                                            const CellContext& context, const ColumnChoice& choice,
                                            std::shared_ptr<UnpackLimit> limit)
{
    return std::make_unique<SheetText>(std::move(owner), std::move(xml), context, choice, std::move(limit));
}

} // namespace tidemark
