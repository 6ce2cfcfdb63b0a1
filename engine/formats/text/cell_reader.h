#pragma once

#include "engine/formats/numbers/number_reader.h"
#include "engine/formats/text/line_parser.h"

namespace tidemark {

/// Reads the readings and times of one input from their text, as the user's options say, and notes what is doubtful.
class CellReader {
public:
    explicit CellReader(const ParserSetup& setup, UsualMark usual = UsualMark::Point);

    /// Replaces the style of the times with one that includes what the header says.
    void describeTimes(const TimeStyle& style) { m_times = TimeReader(style); }
    void previewTime(std::span<const std::string_view> parts) { m_times.preview(parts); }
    /// Looks at a file's first times, each in one cell. If most are long numbers, those decide how numbers are read, so
    /// that a first row from an unset clock does not.
    void previewWholeTimes(const std::vector<std::string>& times);
    /// Looks at a reading that will be read later, to learn the decimal mark.
    void preview(std::string_view cell) { m_numbers.preview(cell); }
    /// The same for a cell of a column that is not read.
    void previewOther(std::string_view cell) { m_numbers.previewOther(cell); }

    /// NaN if the reading is missing. Throws BadRow, and what NumberReader::read() does.
    double reading(std::string_view cell);
    [[gnu::always_inline]] void addReading(std::string_view cell, ReadingBuffer& readings)
    {
        const std::optional<float> usual = m_numbers.readShort(cell);
        usual ? readings.add(*usual) : readings.add(reading(cell));
    }
    /// The same where the format fixes the decimal mark as a point. `code` is the column's own for a missing reading.
    double literal(std::string_view cell, double code = std::numeric_limits<double>::quiet_NaN());
    /// Throws BadRow. For a file or a pipe, an unclear date throws DateOrderError, which asks the user for the order,
    /// and an unclear zone or unit throws InputError.
    Time time(std::span<const std::string_view> parts, std::string_view station);

    bool hasDecimalCommas() const { return m_numbers.hasDecimalCommas(); }

private:
    RowSink& m_sink;
    Medium m_medium;
    NumberReader m_numbers;
    TimeReader m_times;
    bool m_notedRepeatedHour = false;
};

} // namespace tidemark
