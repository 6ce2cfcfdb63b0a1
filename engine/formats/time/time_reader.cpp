#include "engine/formats/time/time_reader.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/time/counted_time.h"
#include "engine/formats/time/decimal_text.h"
#include "engine/formats/time/odd_times.h"
#include "engine/formats/time/row_zones.h"
#include "engine/formats/time/time_zone.h"

#include <fmt/format.h>

namespace tidemark {

TimeReader::TimeReader(const TimeStyle& style)
    : m_order(style.order), m_orderInferred(style.orderInferred), m_style(style), m_parts(style.dayOfYear)
{
    if (!style.zone.empty()) {
        m_zone = std::make_shared<TimeZone>(style.zone);
    }
    // Unix seconds need no CountedTime: readNumber() recognises them by their size, and reads them without rounding.
    const std::optional<CountedTime> counted = CountedTime::parse(style.unit);
    if (counted && counted->at(1) != Time(std::chrono::seconds(1))) {
        m_counted = std::make_shared<CountedTime>(*counted);
    } else if (counted) {
        m_style.tickDigits = 9;
    } else if (style.unit == spreadsheetDays) {
        m_numbers = Numbers::Days;
    }
}

bool TimeReader::hasMetARepeatedHour() const
{
    return m_zone && m_zone->hasMetARepeatedHour();
}

[[gnu::always_inline]] inline Time TimeReader::readIn(std::string_view text, std::string_view zone,
                                                      std::string_view station)
{
    if (const std::optional<WrittenTime> sameDay = m_lastDay.read(text)) {
        return sameDay->hasZone ? sameDay->time : placeLocal(sameDay->time, zone, station);
    }
    const std::optional<Time> unixTime = readLikeLastUnixTime(text);
    return unixTime ? *unixTime : readInFull(text, zone, station);
}

Time TimeReader::read(std::string_view text, std::string_view station)
{
    return readIn(text, {}, station);
}

[[gnu::noinline]] Time TimeReader::readInFull(std::string_view text, std::string_view zone, std::string_view station)
{
    text = trimmed(text);
    if (text.empty()) {
        throw BadRow("the time is empty");
    }
    const std::optional<WrittenTime> written = readDecimal(text) ? readNumber(text) : readDate(text);
    if (!written) {
        return readUnusual(text, zone, station);
    }
    m_lastDay.remember(text, *written);
    return written->hasZone ? written->time : placeLocal(written->time, zone, station);
}

/// Reads a time that has odd spaces or an odd time of day in it, or a zone's name after it. Throws BadRow for anything
/// else.
Time TimeReader::readUnusual(std::string_view text, std::string_view zone, std::string_view station)
{
    const std::string plain = plainName(text);
    std::string_view time = plain;
    if (const std::size_t gap = time.rfind(' '); gap != std::string_view::npos && looksLikeZone(time.substr(gap + 1))) {
        zone = time.substr(gap + 1);
        time = trimmed(time.substr(0, gap));
    }
    std::optional<WrittenTime> written;
    if (time != text) {
        written = readDecimal(time) ? readNumber(time) : readDate(time);
    }
    if (const std::string usual = written ? "" : withUsualClock(time); !written && usual != time) {
        written = readDate(usual);
    }
    if (!written && looksLikeClock(time)) {
        throw BadRow(inQuotes(text) + " is a time of day without a date; name the date's column too, as in --time "
                                      "date,time, or read a table's rows in their order with --time none");
    }
    if (!written) {
        throw BadRow(fmt::format("{} is not a time such as 2026-01-31T12:00:00Z or Unix seconds, in the years 1678 "
                                 "to 2261{}",
                                 inQuotes(text), looksLikeDate(text) ? ", in the order that --date-order gives" : ""));
    }
    return written->hasZone ? written->time : placeLocal(written->time, zone, station);
}

RowZones& TimeReader::rowZones()
{
    if (!m_rowZones) {
        m_rowZones = std::make_shared<RowZones>(m_style.zoneInMinutes, m_style.northAmerican);
    }
    return *m_rowZones;
}

inline Time TimeReader::placeLocal(Time local, std::string_view zone, std::string_view station)
{
    const bool isUtc = zone.empty() && !m_zone && !m_style.zoneIsLast && m_style.unclearZone.empty();
    return isUtc ? local : placeInZone(local, zone, station);
}

Time TimeReader::placeInZone(Time local, std::string_view zone, std::string_view station)
{
    if (TimeZone* const own = zone.empty() ? nullptr : rowZones().find(zone)) {
        return own->toUtc(local, station);
    }
    if (m_zone) {
        return m_zone->toUtc(local, station);
    }
    constexpr const char* advice = "; give --timezone, such as America/Chicago, Asia/Kolkata or -05:00";
    if (findZoneAbbreviation(zone) != nullptr) {
        throw UnclearTime(inQuotes(zone) + " stands for several time zones" + advice);
    }
    if (!zone.empty()) {
        throw BadRow(inQuotes(zone) + " is not a known time zone" + advice);
    }
    if (m_style.zoneIsLast) {
        throw BadRow(std::string("the time's zone is empty") + advice);
    }
    // A day is the same day in any zone.
    if (!m_style.unclearZone.empty() && local != std::chrono::floor<std::chrono::days>(local)) {
        throw UnclearTime("the name " + inQuotes(m_style.unclearZone) +
                          " does not settle the time zone, or whether it follows summer time" + advice);
    }
    return local;
}

Time TimeReader::readParts(std::span<const std::string_view> parts, std::string_view station)
{
    std::string_view zone;
    if (m_style.zoneIsLast && parts.size() > 1) {
        zone = trimmed(parts.back());
        parts = parts.first(parts.size() - 1);
    }
    return readIn(parts.size() == 1 ? parts.front() : m_parts.join(parts), zone, station);
}

void TimeReader::preview(std::span<const std::string_view> parts)
{
    if (m_style.zoneIsLast && parts.size() > 1) {
        rowZones().find(parts.back());
        parts = parts.first(parts.size() - 1);
    }
    if (parts.size() > 1) {
        m_parts.preview(parts);
    }
}

std::optional<WrittenTime> TimeReader::readDate(std::string_view text)
{
    std::optional<WrittenTime> time = readCalendar(text);
    time = time ? time : readWrittenDate(text, m_order);
    if (time || (m_order != DateOrder::Unknown && !m_orderInferred)) {
        return time;
    }
    std::size_t fits = 0;
    DateOrder fitting = DateOrder::Unknown;
    for (const DateOrder order : {DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst}) {
        const std::optional<WrittenTime> other = readWrittenDate(text, order);
        if (other && m_order != DateOrder::Unknown && order != DateOrder::YearFirst) {
            throw UnclearDate(inQuotes(text) + " has its day and month in another order than other dates; say which "
                                               "is right with --date-order dmy or mdy");
        }
        if (other && time && other != time) {
            throw UnclearDate(inQuotes(text) + " can be read in more than one order; give --date-order dmy (day "
                                               "first), mdy (month first) or ymd");
        }
        if (other && m_order == DateOrder::Unknown) {
            time = other;
            fitting = order;
            ++fits;
        }
    }
    if (fits == 1) {
        m_order = fitting;
        m_orderInferred = true;
    }
    return time;
}

} // namespace tidemark
