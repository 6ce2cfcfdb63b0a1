#pragma once

#include "engine/core/input_error.h"
#include "engine/core/time.h"
#include "engine/formats/time/last_day.h"
#include "engine/formats/time/time_parts.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tidemark {

/// What the user or a header says about the times of an input.
struct TimeStyle {
    DateOrder order = DateOrder::Unknown;
    /// Whether the order was found from the dates. A date that contradicts it is then an UnclearDate, not just a bad
    /// row.
    bool orderInferred = false;
    /// The zone of times that name none. Empty for UTC.
    std::string zone = {};
    /// The unit of times that are numbers, such as "ms" or "days since 1950-01-01", or "excel". Other text is ignored.
    std::string unit = {};
    /// Whether a time's first two parts are a year and a day of it.
    bool dayOfYear = false;
    /// Whether the column is named for dates, so that a number such as 45720 is a spreadsheet's count of days.
    bool namedAsDate = false;
    /// The unit of numbers that are too small to show theirs, if a name such as "millis" gives it: a power of ten
    /// of nanoseconds.
    std::optional<int> tickDigits = std::nullopt;
    /// Whether a time's last part is its zone, and whether a number there counts minutes.
    bool zoneIsLast = false;
    bool zoneInMinutes = false;
    /// Whether "CST" and its like are North America's.
    bool northAmerican = false;
    /// A column's name that speaks of a zone without settling it, as "Time (local)" does.
    std::string unclearZone = {};

    bool operator==(const TimeStyle&) const = default;
};

inline constexpr std::string_view spreadsheetDays = "excel";

/// A time whose zone or unit only the user can tell.
class UnclearTime : public BadRow {
public:
    using BadRow::BadRow;
};

class CountedTime;
struct DecimalText;
class RowZones;
class TimeZone;

/// Reads the times of one input: ISO 8601, dates with the day or the month first, or numbers. The first number decides
/// how all are read: as YYYYMMDD[hhmm[ss]] if it is such a date, as a spreadsheet's days, or else as Unix seconds,
/// milliseconds, microseconds or nanoseconds by its size.
class TimeReader {
public:
    TimeReader() = default;
    /// Throws std::invalid_argument for an unknown zone.
    explicit TimeReader(const TimeStyle& style);

    /// Throws BadRow, or UnclearDate or UnclearTime if something would have to be guessed. The station is needed to
    /// place a local time that occurs twice.
    Time read(std::string_view text, std::string_view station = {});
    /// The parts are one whole time, or a date followed by a time of day. The date may be split into year, month and
    /// day, and the time of day into hour, minute and second.
    Time readParts(std::span<const std::string_view> parts, std::string_view station = {});
    /// Looks at the parts of a time that will be read later, to learn whether "5" means 05:00 or 00:05 in this input.
    void preview(std::span<const std::string_view> parts);
    /// Looks at an input's first times, each in one cell, to learn whether they may be a spreadsheet's days.
    void previewNumbers(std::span<const std::string> times);

    bool hasMetARepeatedHour() const;

private:
    enum class Numbers { Undecided, Dates, ShortDates, ScientificDates, Days, DaysOrSeconds, Unix };

    Time readIn(std::string_view text, std::string_view zone, std::string_view station);
    std::optional<Time> readLikeLastUnixTime(std::string_view text);
    Time readInFull(std::string_view text, std::string_view zone, std::string_view station);
    Time readUnusual(std::string_view text, std::string_view zone, std::string_view station);
    Time placeLocal(Time local, std::string_view zone, std::string_view station);
    Time placeInZone(Time local, std::string_view zone, std::string_view station);
    RowZones& rowZones();
    std::optional<WrittenTime> readDate(std::string_view text);
    std::optional<WrittenTime> readNumber(std::string_view text);
    void recogniseOddDates(std::string_view text);
    std::optional<WrittenTime> readOddDate(std::string_view text) const;
    std::optional<WrittenTime> readUnixTime(const DecimalText& decimal, std::string_view text);

    DateOrder m_order = DateOrder::Unknown;
    bool m_orderInferred = false;
    TimeStyle m_style;
    std::shared_ptr<TimeZone> m_zone;
    std::shared_ptr<RowZones> m_rowZones;
    std::shared_ptr<const CountedTime> m_counted;
    Numbers m_numbers = Numbers::Undecided;
    /// The unit of Unix times, as a power of ten of nanoseconds.
    int m_unitDigits = 0;
    Time m_lastUnixTime;
    /// The same unit in nanoseconds, and the whole digits of a usual time in it. 0 unless the last time was usual.
    std::uint64_t m_unixUnit = 0;
    std::size_t m_unixDigits = 0;
    TimeParts m_parts{false};
    LastDay m_lastDay;
};

} // namespace tidemark
