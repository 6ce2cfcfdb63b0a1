#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tidemark {

/// Makes one text of a time that stands in several columns: first those of the date, then those of the time of day.
class TimeParts {
public:
    using Parts = std::span<const std::string_view>;

    /// With `dayOfYear`, the date is a year and a day of it.
    explicit TimeParts(bool dayOfYear) : m_dayOfYear(dayOfYear) {}

    /// As TimeReader::preview.
    void preview(Parts parts);
    /// It lasts until the next call. Throws BadRow.
    std::string_view join(Parts parts);

private:
    std::size_t partsOfDate(Parts parts) const;
    void appendDayOfYear(std::string_view year, std::string_view day);
    void appendClock(Parts parts);
    void appendDigits(std::string_view digits);

    bool m_dayOfYear;
    /// Of a column whose times of day are whole numbers: 2 for hours, 4 for hhmm and 6 for hhmmss.
    std::size_t m_clockDigits = 2;
    /// Whether one has been read that would be another time in a column of more digits.
    bool m_clockDigitsUsed = false;
    std::string m_text;
};

} // namespace tidemark
