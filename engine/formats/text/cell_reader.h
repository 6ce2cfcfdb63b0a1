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
        /// As is usual between semicolons.
        Decimal,
        /// Decimal, once a number has shown that they do not group thousands.
        Unsure,
    };

    explicit CellReader(const ParserSetup& setup, Commas commas = Commas::Refused);

    /// For a header that tells more of the times.
    void describeTimes(const TimeStyle& style) { m_times = TimeReader(style); }
    void previewTime(std::span<const std::string_view> parts) { m_times.preview(parts); }
    /// Shows it a reading that it will be asked for later, to learn the decimal mark from.
    void preview(std::string_view cell);

    /// NaN if it is missing, or is the `code` of its column. Throws BadRow.
    float reading(std::string_view cell, float code = std::numeric_limits<float>::quiet_NaN());
    /// Throws BadRow, and DateOrderError where the input can end with a question.
    Time time(std::span<const std::string_view> parts, std::string_view station);
    void finish();

    bool hasDecimalCommas() const { return m_sawDecimalComma; }

private:
    float readOther(std::string_view cell);
    void warnOfSuspectCode();

    RowSink& m_sink;
    Medium m_medium;
    Commas m_commas;
    bool m_sawDecimalComma = false;
    bool m_sawDecimalPoint = false;
    /// Among the first readings: a whole number of three digits, and one like "1.234".
    bool m_sawHundreds = false;
    std::string m_doubtfulPoint;
    MissingCodes m_missing;
    MissingCodeDetector m_codeDetector;
    /// A live input may never finish, so it is judged now and then.
    std::uint64_t m_nextCodeCheck;
    bool m_warnedOfCode = false;
    TimeReader m_times;
    bool m_notedRepeatedHour = false;
    std::string m_text;
};

} // namespace tidemark
