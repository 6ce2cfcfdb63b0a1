#include "engine/formats/xlsx/cell_styles.h"

#include "engine/core/text.h"
#include "engine/formats/units/unit.h"
#include "engine/formats/xlsx/xml_part.h"

#include <QRegularExpression>

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <map>

namespace tidemark {
namespace {

using StyleKind = CellStyle::Kind;

/// Those from 27 to 36 and from 50 to 58 are East Asian, and those from 71 to 81 Thai.
StyleKind kindOfBuiltIn(int id)
{
    const auto within = [id](int first, int last) { return id >= first && id <= last; };
    if (id == 22 || id == 77) {
        return StyleKind::DateAndTime;
    }
    if (id == 46 || id == 79) {
        return StyleKind::Elapsed;
    }
    if (within(18, 21) || within(32, 35) || within(45, 47) || within(55, 56) || within(75, 80)) {
        return StyleKind::TimeOfDay;
    }
    return within(14, 17) || within(27, 36) || within(50, 58) || within(71, 81) ? StyleKind::Date : StyleKind::Number;
}

/// The unit in the text that a code such as `0.0 "kWh"` or `[$€-407]0.00` shows beside a number.
std::string unitOfCode(const QString& code)
{
    static const QRegularExpression part(R"re((?|"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\])|[_*].|\[[^\]]*\]|general|)re"
                                         R"re([#0?](?:[#0?.,/ ]*[#0?])?(?:/\d+|e[+-]0+)?\.?(,*)|;.*|(.))re",
                                         QRegularExpression::CaseInsensitiveOption);
    QString text;
    qsizetype thousands = 0;
    for (QRegularExpressionMatchIterator parts = part.globalMatch(code); parts.hasNext();) {
        const QRegularExpressionMatch match = parts.next();
        if (match.captured(3) == u"%") { // It shows a hundred times the stored number.
            return "fraction";
        }
        text += match.captured(1) + match.captured(3);
        thousands += match.capturedLength(2);
    }
    static const QRegularExpression marksAround(R"(^[\s+.(\[-]+|[\s)\]]+$)",
                                                QRegularExpression::UseUnicodePropertiesOption);
    text.remove(marksAround);
    // Each comma after the digits divides by 1,000, so `0.0, "kW"` shows a number of watts.
    if (const QString prefixes = "kMGT"; thousands > 0) {
        const qsizetype power = text.isEmpty() ? 0 : prefixes.indexOf(text.front()) + 1;
        text = power < thousands ? QString() : prefixes.left(power - thousands).right(1) + text.sliced(1);
    }
    const std::string unit = text.toStdString();
    return Unit::spelled(unit) ? unit : std::string();
}

CellStyle styleOfCode(QString code)
{
    // Texts, escaped characters, colours and locales may hold any letter.
    static const QRegularExpression literal(R"("[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|am/pm|a/p)");
    code = code.toLower().remove(literal).section(u';', 0, 0);
    if (code.size() > 1 && code.count(u'0') == code.size()) {
        return {StyleKind::Number, static_cast<std::size_t>(code.size())};
    }
    if (code.contains(u'[')) {
        return {StyleKind::Elapsed};
    }
    if (code.contains(u'#') || (code.contains(u'0') && !code.contains(u"s.0") && !code.contains(u"s,0"))) {
        return {}; // Some writers leave a unit without its quotes, as in "0.0 m/s".
    }
    const bool hasClock = code.contains(u'h') || code.contains(u's');
    if (code.contains(u'y') || code.contains(u'd') || (code.contains(u'm') && !hasClock)) {
        return {hasClock ? StyleKind::DateAndTime : StyleKind::Date};
    }
    return {hasClock ? StyleKind::TimeOfDay : StyleKind::Number};
}

std::string textOfClock(std::int64_t milliseconds)
{
    const std::int64_t seconds = milliseconds / 1000;
    return fmt::format("{:02}:{:02}:{:02}{}", seconds / 3600, seconds / 60 % 60, seconds % 60,
                       milliseconds % 1000 == 0 ? "" : fmt::format(".{:03}", milliseconds % 1000));
}

/// Spreadsheets keep times to the millisecond, and some write only 15 digits of the number of days.
std::string textOfDays(double days, StyleKind kind, bool countsFrom1904)
{
    using namespace std::chrono;
    constexpr std::int64_t dayLength = 86'400'000;
    const std::int64_t milliseconds = std::llround(days * dayLength);
    const std::int64_t day = milliseconds / dayLength;
    // A series of times of day may run on past midnight, and a style may hide the date of a whole time.
    constexpr std::int64_t firstDayOfADate = 367;
    if (kind == StyleKind::Elapsed || day < (kind == StyleKind::TimeOfDay ? firstDayOfADate : 1)) {
        return textOfClock(milliseconds);
    }
    constexpr std::int64_t leapDayThatNeverWas = 60;
    const sys_days zero = countsFrom1904 ? 1904y / 1 / 1 : 1899y / 12 / (day < leapDayThatNeverWas ? 31 : 30);
    const year_month_day date(zero + std::chrono::days(day));
    const bool whole = kind == StyleKind::Date && milliseconds % dayLength == 0;
    return fmt::format("{}-{:02}-{:02}{}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                       static_cast<unsigned>(date.day()), whole ? "" : ' ' + textOfClock(milliseconds % dayLength));
}

} // namespace

std::vector<CellStyle> readCellStyles(XmlPart& styles)
{
    constexpr qsizetype longestCode = 255;
    constexpr std::size_t mostStyles = 1 << 20;
    const CellStyle percentage{.unit = unitOfCode("0%")};
    std::map<int, CellStyle> custom = {{9, percentage}, {10, percentage}};
    std::vector<CellStyle> all;
    while (styles.enterChild()) {
        if (styles.is(u"numFmts")) {
            for (; styles.enterChild(u"numFmt"); styles.leave()) {
                const QString code = styles.attribute(u"formatCode").left(longestCode);
                CellStyle& style = custom[styles.attribute(u"numFmtId").toUShort()] = styleOfCode(code);
                style.unit = style.kind == StyleKind::Number ? unitOfCode(code) : "";
            }
        } else if (styles.is(u"cellXfs")) {
            for (; styles.enterChild(u"xf"); styles.leave()) {
                const int id = styles.attribute(u"numFmtId").toUShort();
                all.push_back(custom.contains(id) ? custom.at(id) : CellStyle{kindOfBuiltIn(id)});
                if (all.size() > mostStyles) {
                    failAsDamagedWorkbook("it has too many styles");
                }
            }
        } else {
            styles.leave();
        }
    }
    return all;
}

std::string textOfNumber(std::string_view stored, const CellStyle& style, bool countsFrom1904)
{
    constexpr double daysToYear10000 = 2'958'466;
    const std::optional<double> number = parseNumber(stored);
    if (!number) {
        return std::string(stored);
    }
    if (style.kind != StyleKind::Number && *number >= 0 && *number < daysToYear10000) {
        return textOfDays(*number, style.kind, countsFrom1904);
    }
    if (stored.find_first_not_of("0123456789") == std::string_view::npos) {
        return fmt::format("{:0>{}}", stored, style.leastDigits);
    }
    return fmt::format("{}", *number);
}

} // namespace tidemark
