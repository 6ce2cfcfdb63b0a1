#include "engine/formats/xlsx/workbook.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/table/table_shape.h"
#include "engine/formats/xlsx/sheet_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

namespace tidemark {
namespace {

constexpr std::string_view workbookPart = "xl/workbook.xml";
constexpr std::size_t mostRelations = 10'000;

struct Sheet {
    /// Later members count for more.
    enum class Holds { Nothing, Text, HiddenData, Data };

    std::string name;
    std::string part;
    bool hidden = false;
    Holds holds = Holds::Nothing;
};

bool holdsValue(const SheetRows::Cell& cell)
{
    return looksLikeValue(cell.text);
}

ColumnNames namesOfSheets(const std::vector<Sheet>& sheets, auto isNamed)
{
    ColumnNames names;
    for (const Sheet& sheet : sheets) {
        if (isNamed(sheet)) {
            names.push_back(sheet.name);
        }
    }
    return names;
}

/// Whether some text in the XML starts like "7,5". A stored number has no comma, so the XML need not be parsed.
bool hasTextWithDecimalComma(ByteSource& bytes)
{
    bool inNumber = false;
    bool afterComma = false;
    for (std::string_view piece; !(piece = bytes.next()).empty();) {
        for (const char c : piece) {
            const bool digit = c >= '0' && c <= '9';
            if (afterComma && digit) {
                return true;
            }
            afterComma = inNumber && c == ',';
            const bool fits = digit || c == '.' || c == '-' || c == '+' || c == ' ' || (c & 0x80) != 0;
            inNumber = c == '>' || (inNumber && fits);
        }
    }
    return false;
}

/// The parts of a workbook that say what its sheets are, and what their cells mean.
class Workbook {
public:
    Workbook(std::string path, bool decimalComma, std::shared_ptr<UnpackLimit> limit)
        : m_path(std::move(path)), m_limit(std::move(limit))
    {
        m_context.decimalComma = decimalComma;
        readPart("xl/_rels/workbook.xml.rels", [this](XmlPart& xml) { readRelations(xml); });
        readPart(workbookPart, [this](XmlPart& xml) { readSheetList(xml); });
        readPart(m_stringsPart, [this](XmlPart& xml) { m_context.strings.read(xml); });
        readPart(m_stylesPart, [this](XmlPart& xml) { m_context.styles = readCellStyles(xml); });
    }

    const CellContext& context() const { return m_context; }

    /// Some programs put texts into the cells, where they show their decimal mark only after the numbers above them.
    void lookForDecimalCommas(const Sheet& sheet)
    {
        if (!m_context.decimalComma && !m_context.strings.showDecimalComma()) {
            // The sheet is read again, and must count towards the limit only once.
            const std::unique_ptr<Archive> zip = find(sheet.part, std::make_shared<UnpackLimit>(*m_limit));
            m_context.decimalComma = hasTextWithDecimalComma(*zip->openMember());
        }
    }

    /// The archive, at that part.
    std::unique_ptr<Archive> find(std::string_view part, const std::shared_ptr<UnpackLimit>& limit) const
    {
        auto zip = std::make_unique<Archive>(m_path, limit);
        while (const std::optional<Archive::Member> member = zip->next()) {
            if (sameName(member->name, part)) {
                return zip;
            }
        }
        failAsDamagedWorkbook("it lacks " + inQuotes(part));
    }

    const Sheet& sheetNamed(const std::string& wanted) const
    {
        const QString name = QString::fromStdString(wanted);
        const auto found = std::ranges::find_if(m_sheets, [&](const Sheet& sheet) {
            return QString::fromStdString(sheet.name).trimmed().compare(name, Qt::CaseInsensitive) == 0;
        });
        if (found != m_sheets.end()) {
            return *found;
        }
        if (const std::size_t number = name.toUInt(); number > 0 && number <= m_sheets.size()) {
            return m_sheets[number - 1];
        }
        throw NotData(fmt::format("no sheet {}; --sheet takes {}", inQuotes(wanted),
                                  listInQuotes(namesOfSheets(m_sheets, [](const Sheet&) { return true; }))));
    }

    const Sheet& onlySheetWithData()
    {
        if (m_sheets.size() == 1) {
            return m_sheets.front();
        }
        lookIntoSheets();
        const auto best = std::ranges::max_element(m_sheets, {}, &Sheet::holds);
        if (best == m_sheets.end() || best->holds == Sheet::Holds::Nothing) {
            throw NotData("the workbook is empty");
        }
        const auto isRival = [&](const Sheet& sheet) { return sheet.holds == best->holds; };
        if (std::ranges::count_if(m_sheets, isRival) > 1) {
            throw InputError("several sheets have data; choose one with --sheet: " +
                             listInQuotes(namesOfSheets(m_sheets, isRival)));
        }
        return *best;
    }

    std::string noteOnOthers(const Sheet& read) const
    {
        const std::string others = listInQuotes(namesOfSheets(
            m_sheets, [&](const Sheet& sheet) { return &sheet != &read && sheet.holds != Sheet::Holds::Nothing; }));
        return others.empty()
                   ? others
                   : fmt::format("the sheet {} is read (see --sheet); these are hidden or have no numbers: {}",
                                 inQuotes(read.name), others);
    }

private:
    void readPart(std::string_view part, const std::function<void(XmlPart&)>& read) const
    {
        if (!part.empty()) {
            const std::unique_ptr<Archive> zip = find(part, m_limit);
            const std::unique_ptr<ByteSource> bytes = zip->openMember();
            XmlPart xml(*bytes);
            read(xml);
            bytes->skipRest();
        }
    }

    void readRelations(XmlPart& xml)
    {
        for (; m_parts.size() < mostRelations && xml.enterChild(u"Relationship"); xml.leave()) {
            const std::filesystem::path target = xml.attribute(u"Target").toStdString();
            const std::string part = ("/xl" / target).lexically_normal().relative_path().string();
            const QString type = xml.attribute(u"Type");
            m_parts[xml.attribute(u"Id")] = part;
            m_stringsPart = type.endsWith(u"/sharedStrings") ? part : m_stringsPart;
            m_stylesPart = type.endsWith(u"/styles") ? part : m_stylesPart;
        }
    }

    void readSheetList(XmlPart& xml)
    {
        const auto isOn = [&xml](QStringView name) {
            return xml.attribute(name) == u"1" || xml.attribute(name) == u"true";
        };
        while (xml.enterChild()) {
            if (xml.is(u"sheets")) {
                readSheets(xml);
                continue;
            }
            m_context.countsFrom1904 |= xml.is(u"workbookPr") && isOn(u"date1904");
            m_context.awaitsCalculation |= xml.is(u"calcPr") && isOn(u"fullCalcOnLoad");
            xml.leave();
        }
    }

    /// Each sheet uses up its relation, which bounds their number.
    void readSheets(XmlPart& xml)
    {
        for (; xml.enterChild(u"sheet"); xml.leave()) {
            const auto relation = m_parts.extract(xml.attribute(u"id"));
            if (relation.empty()) {
                failAsDamagedWorkbook("it does not say where a sheet is");
            }
            m_sheets.push_back({xml.attribute(u"name").toStdString(), relation.mapped(),
                                xml.attribute(u"state").endsWith(u"hidden", Qt::CaseInsensitive)});
        }
    }

    void lookIntoSheets()
    {
        std::map<QString, Sheet*> unseen;
        for (Sheet& sheet : m_sheets) {
            unseen[QString::fromStdString(sheet.part).toLower()] = &sheet;
        }
        Archive zip(m_path, m_limit);
        while (const std::optional<Archive::Member> member = zip.next()) {
            if (const auto found = unseen.extract(QString::fromStdString(member->name).toLower()); !found.empty()) {
                lookInto(*found.mapped(), *zip.openMember());
            }
        }
        if (!unseen.empty()) {
            failAsDamagedWorkbook("it lacks the sheet " + inQuotes(unseen.begin()->second->name));
        }
    }

    void lookInto(Sheet& sheet, ByteSource& bytes) const
    {
        for (SheetRows rows(bytes, m_context); rows.next();) {
            sheet.holds = Sheet::Holds::Text;
            if (std::ranges::any_of(rows.cells(), holdsValue)) {
                sheet.holds = sheet.hidden ? Sheet::Holds::HiddenData : Sheet::Holds::Data;
                return;
            }
        }
    }

    std::string m_path;
    std::shared_ptr<UnpackLimit> m_limit;
    /// By the ids of their relations.
    std::map<QString, std::string> m_parts;
    std::string m_stringsPart;
    std::string m_stylesPart;
    std::vector<Sheet> m_sheets;
    CellContext m_context;
};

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
    SheetText(std::unique_ptr<Workbook> book, const std::string& part, std::shared_ptr<UnpackLimit> limit)
        : m_book(std::move(book)), m_zip(m_book->find(part, limit)), m_bytes(m_zip->openMember()),
          m_rows(*m_bytes, m_book->context()), m_limit(std::move(limit))
    {
    }

private:
    struct Line {
        std::size_t number = 0;
        std::size_t cells = 0;
        std::string text;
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

    Line currentLine()
    {
        const std::span<const SheetRows::Cell> cells = withoutMargin(m_rows.cells());
        // A station such as "#2" starts no comment.
        const bool looksLikeComment = cells.front().text.starts_with('#') && cells.size() > 1;
        Line line{m_rows.number(), 1, {}};
        for (const SheetRows::Cell& cell : cells) {
            line.text.append(cell.column + 1 - line.cells, ',');
            line.cells = cell.column + 1;
            appendSheetCell(line.text, cell.text, looksLikeComment && cell.column == 0);
        }
        return line;
    }

    std::unique_ptr<Workbook> m_book;
    std::unique_ptr<Archive> m_zip;
    std::unique_ptr<ByteSource> m_bytes;
    SheetRows m_rows;
    std::shared_ptr<UnpackLimit> m_limit;
    bool m_hasHeader = false;
    std::size_t m_width = 0;
    std::size_t m_lastNumber = 0;
    std::string m_text;
    std::size_t m_given = 0;
};

} // namespace

bool isWorkbook(std::span<const Archive::Member> members)
{
    return std::ranges::any_of(members, [](const Archive::Member& each) { return sameName(each.name, workbookPart); });
}

OpenSheet openSheet(const std::string& path, const ColumnChoice& choice, const std::shared_ptr<UnpackLimit>& limit)
{
    auto book = std::make_unique<Workbook>(path, choice.decimalComma, limit);
    const Sheet& sheet = choice.sheet.empty() ? book->onlySheetWithData() : book->sheetNamed(choice.sheet);
    book->lookForDecimalCommas(sheet);
    OpenSheet open{nullptr, sheet.name, book->noteOnOthers(sheet)};
    open.text = std::make_unique<SheetText>(std::move(book), sheet.part, limit);
    return open;
}

} // namespace tidemark
