#include "engine/formats/xlsx/workbook.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/xlsx/sheet_text.h"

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

    void survey(const Sheet& sheet)
    {
        // The sheet is read again, and must count towards the limit only once.
        const std::unique_ptr<Archive> zip = find(sheet.part, std::make_shared<UnpackLimit>(*m_limit));
        m_context.survey = SheetSurvey(*zip->openMember());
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
            // Unpacking alone finds a wrong size or checksum far sooner than parsing would.
            find(part, std::make_shared<UnpackLimit>(*m_limit))->openMember()->skipRest();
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

} // namespace

bool isWorkbook(std::span<const Archive::Member> members)
{
    return std::ranges::any_of(members, [](const Archive::Member& each) { return sameName(each.name, workbookPart); });
}

OpenSheet openSheet(const std::string& path, const ColumnChoice& choice, const std::shared_ptr<UnpackLimit>& limit)
{
    const auto book = std::make_shared<Workbook>(path, choice.decimalComma, limit);
    const Sheet& sheet = choice.sheet.empty() ? book->onlySheetWithData() : book->sheetNamed(choice.sheet);
    book->survey(sheet);
    OpenSheet open{nullptr, sheet.name, book->noteOnOthers(sheet)};
    const std::shared_ptr<Archive> zip = book->find(sheet.part, limit);
    const auto owner = std::make_shared<std::pair<std::shared_ptr<Workbook>, std::shared_ptr<Archive>>>(book, zip);
    open.text = createSheetText(owner, zip->openMember(), book->context(), choice, limit);
    return open;
}

} // namespace tidemark
