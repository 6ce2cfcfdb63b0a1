#include "engine/formats/text/cell_reader.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/whole_input.h"

#include <algorithm>

namespace tidemark {

CellReader::CellReader(const ParserSetup& setup, UsualMark usual)
    : m_sink(setup.sink), m_medium(setup.medium), m_numbers(setup.choice, setup.medium, usual),
      m_times(setup.choice.times)
{
}

void CellReader::previewWholeTimes(const std::vector<std::string>& times)
{
    if (isWholeInput(m_medium)) {
        m_times.previewNumbers(times);
    }
    const auto isLongNumber = [](const std::string& text) {
        constexpr double leastMilliseconds = 1e11;
        return parseNumber(text).value_or(0) >= leastMilliseconds;
    };
    if (m_medium != Medium::File || 2 * std::ranges::count_if(times, isLongNumber) <= std::ssize(times)) {
        return;
    }
    try {
        m_times.read(*std::ranges::find_if(times, isLongNumber));
    } catch (const BadRow&) {
        return; // It is reported when its row is read.
    }
}

double CellReader::reading(std::string_view cell)
{
    const std::optional<double> value = m_numbers.read(cell);
    if (!value) {
        throw BadRow(inQuotes(trimmed(cell)) + " is not a number");
    }
    return *value;
}

double CellReader::literal(std::string_view cell, double code)
{
    double value = 0;
    value = readNumber(cell, value) ? m_numbers.unlessDeclared(value) : reading(cell);
    return value == code ? std::numeric_limits<double>::quiet_NaN() : value;
}

Time CellReader::time(std::span<const std::string_view> parts, std::string_view station)
{
    try {
        const Time time = m_times.readParts(parts, station);
        if (!m_notedRepeatedHour && m_times.hasMetARepeatedHour()) {
            m_notedRepeatedHour = true;
            m_sink.note("times in the hour that clocks go through twice are placed by the order of the rows");
        }
        return time;
    } catch (const UnclearDate& unclear) {
        if (isWholeInput(m_medium)) {
            throw DateOrderError(unclear.what());
        }
        throw;
    } catch (const UnclearTime& unclear) {
        if (isWholeInput(m_medium)) {
            throw InputError(unclear.what());
        }
        throw;
    }
}

} // namespace tidemark
