#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tidemark {

/// Joins the cells of a time that is spread over several columns. The date's cells come first, then the time of day's.
class TimeParts {
public:
    using Parts = std::span<const std::string_view>;

    /// With `dayOfYear`, the date is a year and a day of it.
    explicit TimeParts(bool dayOfYear) : m_dayOfYear(dayOfYear) {}

    /// See TimeReader::preview().
    void preview(Parts parts);
    /// The text is valid until the next call. Throws BadRow.
    std::string_view join(Parts parts);

private:
    std::size_t partsOfDate(Parts parts) const;
    bool isShortDate(std::string_view date);
    bool appendDayCount(std::string_view day, std::string_view clock);
    void appendDayOfYear(std::string_view year, std::string_view day);
    void appendClock(Parts parts);
    void appendDigits(std::string_view digits);

    bool m_dayOfYear;
    /// The width of a time of day that is written as a whole number: 2 for hours, 4 for hhmm and 6 for hhmmss.
    std::size_t m_clockDigits = 2;
    /// Whether a time has been read that a greater width would change, so that the width can no longer grow.
    bool m_clockDigitsUsed = false;
    /// Whether a date of six digits has been seen.
    bool m_hasShortDates = false;
    std::string m_text;
};

} // namespace tidemark
