#pragma once

#include "engine/formats/missing_codes.h"
#include "engine/formats/text/line_parser.h"
#include "engine/formats/text/missing_code_detector.h"

namespace tidemark {

/// Reads the readings and times of one input from their text, as the user's options say, and notes what is doubtful.
class CellReader {
public:
    /// What a comma in a number is.
    enum class Commas {
        Refused,
        /// A decimal mark, as is usual in a table separated by semicolons.
        Decimal,
        /// A decimal mark, once some number has shown that commas do not group thousands.
        Unsure,
    };

    explicit CellReader(const ParserSetup& setup, Commas commas = Commas::Refused);

    /// Replaces the style of the times with one that includes what the header says.
    void describeTimes(const TimeStyle& style) { m_times = TimeReader(style); }
    void previewTime(std::span<const std::string_view> parts) { m_times.preview(parts); }
    /// Looks at a file's first times, each in one cell. If most are long numbers, those decide how numbers are read, so
    /// that a first row from an unset clock does not.
    void previewWholeTimes(const std::vector<std::string>& times);
    /// Looks at a reading that will be read later, to learn the decimal mark.
    void preview(std::string_view cell);

    /// NaN if the reading is missing, or equals `code`, its column's code for a missing reading. Throws BadRow.
    double reading(std::string_view cell, double code = std::numeric_limits<double>::quiet_NaN());
    /// Throws BadRow. For a file or a pipe, an unclear date throws DateOrderError, which asks the user for the order.
    Time time(std::span<const std::string_view> parts, std::string_view station);
    void finish();

    bool hasDecimalCommas() const { return m_sawDecimalComma; }

private:
    double readOther(std::string_view cell);
    void warnOfSuspectCode();

    RowSink& m_sink;
    Medium m_medium;
    Commas m_commas;
    bool m_sawDecimalComma = false;
    bool m_sawDecimalPoint = false;
    /// What preview() has seen: a whole number of three digits, and a number like "1.234". Together they suggest that
    /// points group thousands.
    bool m_sawHundreds = false;
    std::string m_doubtfulPoint;
    MissingCodes m_missing;
    MissingCodeDetector m_codeDetector;
    /// The count of readings at which to look for a missing-value code next. A live input may never reach finish().
    std::uint64_t m_nextCodeCheck;
    bool m_warnedOfCode = false;
    TimeReader m_times;
    bool m_notedRepeatedHour = false;
    std::string m_text;
};

} // namespace tidemark
