#include "engine/formats/xlsx/sheet_survey.h"

#include "engine/core/digits.h"
#include "engine/formats/xlsx/sheet_rows.h"

#include <QRegularExpression>

#include <algorithm>

namespace tidemark {
namespace {

/// A stored number has no comma, so any ">7,5" is a text.
class CommaSearch {
public:
    bool findsOneIn(std::string_view piece)
    {
        return std::ranges::any_of(piece, [this](char c) { return endsOne(c); });
    }

private:
    bool endsOne(char c)
    {
        const bool digit = isDigit(c);
        const bool found = m_afterComma && digit;
        m_afterComma = m_inNumber && c == ',';
        const bool fits = digit || c == '.' || c == '-' || c == '+' || c == ' ' || (c & 0x80) != 0;
        m_inNumber = c == '>' || (m_inNumber && fits);
        return found;
    }

    bool m_inNumber = false;
    bool m_afterComma = false;
};

void addMergedCells(std::string_view xml, SheetSurvey& survey)
{
    constexpr std::size_t mostMerged = 1 << 20;
    static const QRegularExpression range(R"re(<(?:\w+:)?mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})")re");
    if (xml.find("mergeCell ") == std::string_view::npos) {
        return;
    }
    for (QRegularExpressionMatchIterator all = range.globalMatch(QString::fromLatin1(QByteArrayView(xml)));
         all.hasNext() && survey.lastMergedRows.size() < mostMerged;) {
        const QRegularExpressionMatch match = all.next();
        const std::size_t first = match.captured(2).toUInt();
        if (const std::size_t last = match.captured(3).toUInt(); last > first) {
            survey.lastMergedRows[{first, columnOfPlace(match.captured(1))}] = last;
        }
    }
}

} // namespace

SheetSurvey::SheetSurvey(ByteSource& xml)
{
    constexpr std::size_t longestTag = 64;
    CommaSearch commas;
    std::string text; // It starts with the end of the last piece, so a tag that was cut there is found again whole.
    for (std::string_view piece; !(piece = xml.next()).empty();) {
        hasDecimalComma = hasDecimalComma || commas.findsOneIn(piece);
        text.erase(0, text.size() - std::min(text.size(), longestTag)).append(piece);
        addMergedCells(text, *this);
    }
}

} // namespace tidemark
