#include "engine/formats/xlsx/sheet_rows.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/numbers/written_number.h"
#include "engine/formats/text/line_splitter.h"

#include <QRegularExpression>

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

constexpr std::size_t mostSheetRows = 1 << 20;
constexpr std::size_t mostSheetColumns = 1 << 14;

/// Line breaks and other control characters become spaces, so that a row of the sheet is one line.
std::string inOneLine(QString text)
{
    if (text.contains(u"_x00")) {
        static const QRegularExpression escapedControl("(?<!_x005F)_x00[01][0-9A-F]_");
        text.replace(escapedControl, " ").replace("_x005F_", "_");
    }
    const auto isControl = [](QChar c) { return c < u' '; };
    return (std::ranges::any_of(std::as_const(text), isControl) ? text.simplified() : text).toStdString();
}

/// Text with several fonts comes in runs. The hints on how to pronounce it are left out.
QString readRichText(XmlPart& xml)
{
    QString text;
    while (xml.enterChild()) {
        if (xml.is(u"t")) {
            text += xml.text();
        } else if (xml.is(u"r")) {
            text += readRichText(xml);
        } else {
            xml.leave();
        }
        if (std::cmp_greater(text.size(), maxLineBytes)) {
            failAsDamagedWorkbook("a text is too long");
        }
    }
    return text;
}

bool isNumberType(const QString& type)
{
    return type.isEmpty() || type == u"n";
}

bool startsLikeNumber(std::string_view text)
{
    text = trimmed(text);
    return WrittenNumber(text.substr(0, text.find(' '))).withComma.has_value();
}

/// A fourth decimal keeps the stored 1.204 from being read as 1204 among decimal commas.
std::string withClearPoint(const std::string& number)
{
    const WrittenNumber written(number);
    return written.withPoint && written.withComma && number.find('.') != std::string::npos ? number + '0' : number;
}

} // namespace

std::size_t columnOfPlace(const QString& place)
{
    std::size_t column = 0;
    for (const QChar letter : QStringView(place).left(4)) {
        if (letter >= u'A' && letter <= u'Z') {
            column = column * 26 + (letter.unicode() - u'A' + 1);
        }
    }
    return column;
}

void SharedStrings::read(XmlPart& strings)
{
    constexpr std::size_t mostBytes = std::size_t{256} << 20;
    while (strings.enterChild(u"si")) {
        const std::string text = inOneLine(readRichText(strings));
        m_decimalComma = m_decimalComma || (text.find(',') != std::string::npos && startsLikeNumber(text));
        m_all += text;
        m_ends.push_back(static_cast<std::uint32_t>(m_all.size()));
        if (m_all.size() + m_ends.size() * sizeof(std::uint32_t) > mostBytes) {
            throw InputError("the workbook's texts pass the limit of 256 MiB; save the sheet as CSV");
        }
    }
}

std::string_view SharedStrings::at(std::size_t index) const
{
    if (index >= m_ends.size()) {
        failAsDamagedWorkbook("a cell refers to a text that it lacks");
    }
    return std::string_view(m_all).substr(0, m_ends[index]).substr(index == 0 ? 0 : m_ends[index - 1]);
}

SheetRows::SheetRows(ByteSource& bytes, const CellContext& context)
    : m_xml(bytes), m_context(context), m_inData(m_xml.enterChild(u"sheetData"))
{
}

bool SheetRows::next()
{
    m_cells.clear();
    while (m_cells.empty() && (m_inData = m_inData && m_xml.enterChild(u"row"))) {
        m_number = std::max<std::size_t>(m_xml.attribute(u"r").toUInt(), m_number + 1);
        if (m_number > mostSheetRows) {
            failAsDamagedWorkbook("a sheet passes the format's limit of 1,048,576 rows");
        }
        readCells();
    }
    return !m_cells.empty();
}

void SheetRows::readCells()
{
    std::size_t bytes = 0;
    for (std::size_t last = 0; m_xml.enterChild(u"c");) {
        const std::size_t stated = columnOfPlace(m_xml.attribute(u"r"));
        const std::size_t column = stated > 0 ? stated : last + 1;
        if (column <= last || column > mostSheetColumns || bytes > maxLineBytes) {
            failAsDamagedWorkbook("a row is too long, or its cells are out of order");
        }
        last = column;
        if (Cell cell = readCell(column - 1); !trimmed(cell.text).empty()) {
            bytes += cell.text.size();
            m_cells.push_back(std::move(cell));
        }
    }
}

SheetRows::Cell SheetRows::readCell(std::size_t column)
{
    static const CellStyle general;
    const QString type = m_xml.attribute(u"t");
    const std::size_t place = m_xml.attribute(u"s").toUInt();
    const CellStyle& style = place < m_context.styles.size() ? m_context.styles[place] : general;
    QString value;
    bool isFormula = false;
    while (m_xml.enterChild()) {
        if (m_xml.is(u"v")) {
            value = m_xml.text();
        } else if (m_xml.is(u"is")) {
            value = readRichText(m_xml);
        } else {
            isFormula = isFormula || m_xml.is(u"f");
            m_xml.leave();
        }
    }
    if (isFormula && type != u"str" && (value.isEmpty() || (m_context.awaitsCalculation && value == u"0"))) {
        return {column, "a formula without its result: recalculate and save the file"};
    }
    return {column, textOf(type, value, style), isNumberType(type) ? std::string_view(style.unit) : std::string_view()};
}

std::string SheetRows::textOf(const QString& type, const QString& value, const CellStyle& style) const
{
    if (value.isEmpty()) {
        return {};
    }
    if (isNumberType(type)) {
        const std::string text = textOfNumber(inOneLine(value), style, m_context.countsFrom1904);
        const bool commas =
            m_context.decimalComma || m_context.strings.showDecimalComma() || m_context.survey.hasDecimalComma;
        return commas ? withClearPoint(text) : text;
    }
    if (type == u"s") {
        bool isIndex = false;
        const std::size_t index = value.toUInt(&isIndex);
        return std::string(m_context.strings.at(isIndex ? index : SIZE_MAX));
    }
    if (type == u"b") {
        return value == u"0" || value == u"false" ? "FALSE" : "TRUE";
    }
    return type == u"e" ? std::string() : inOneLine(value); // An error such as #DIV/0! is no value.
}

} // namespace tidemark
