#include "engine/formats/time/odd_times.h"

#include "engine/core/text.h"

#include <QRegularExpression>

#include <cmath>

namespace tidemark {

std::string withUsualClock(std::string_view text)
{
    constexpr std::size_t longestTime = 100;
    if (text.size() > longestTime) {
        return std::string(text);
    }
    static const QRegularExpression zoneName(R"((?:Z|[+-]\d\d:?\d\d)\K(?:\[[^\]]+\]| \([^)]+\))$)");
    static const QRegularExpression dottedHalf(R"(([ap])\. ?m\.)", QRegularExpression::CaseInsensitiveOption);
    // "9.25" is left alone, since it may be a quarter past nine.
    static const QRegularExpression withoutSeconds(R"(^(.{6,}[ _]\d\d)-(\d\d)$)");
    static const QRegularExpression withSeconds(
        R"(^(.{6,}?[T _]\d\d?)([:.-])(\d\d?)\2(\d\d?)(?!\d)(?:\2(\d{3})(?!\d))?(.*)$)");
    QString time = QString::fromUtf8(QByteArrayView(text));
    time.remove(zoneName).replace(dottedHalf, "\\1m").replace(withoutSeconds, "\\1:\\2");
    if (const QRegularExpressionMatch parts = withSeconds.match(time); parts.hasMatch()) {
        const auto padded = [&parts](int part) { return parts.captured(part).rightJustified(2, u'0'); };
        time = parts.captured(1) + u':' + padded(3) + u':' + padded(4);
        if (parts.capturedLength(5) > 0) {
            time += u'.' + parts.captured(5);
        }
        time += parts.captured(6);
    }
    return time.toStdString();
}

std::optional<Time> readScientificDate(std::string_view text)
{
    using namespace std::chrono;
    const double number = parseNumber(text).value_or(0);
    const auto newYear = [](double whole) { return sys_days(year(static_cast<int>(whole)) / 1 / 1); };
    const auto after = [](sys_days start, double count) -> Time {
        return start + round<milliseconds>(duration<double, days::period>(count));
    };
    if (number >= 1900 && number < 2100) {
        const sys_days start = newYear(number);
        return after(start, (number - std::floor(number)) * static_cast<double>((newYear(number + 1) - start).count()));
    }
    if (number >= 1'900'000 && number < 2'100'000) {
        const double ofYear = std::fmod(number, 1000) - 1;
        const Time time = after(newYear(number / 1000), ofYear);
        return ofYear >= 0 && time < newYear(number / 1000 + 1) ? std::optional(time) : std::nullopt;
    }
    constexpr double datenumOf1900 = 693'962;
    constexpr double julianDateOf1900 = 2'415'020.5;
    for (const double first : {datenumOf1900, julianDateOf1900}) {
        if (number >= first && number - first < static_cast<double>((newYear(2100) - newYear(1900)).count())) {
            return after(newYear(1900), number - first);
        }
    }
    return std::nullopt;
}

} // namespace tidemark
