#include "engine/formats/text/cell_reader.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/text/reading_text.h"

#include <cmath>
#include <utility>

namespace tidemark {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// Whether the cell is like "1,024", with `mark` in place of the comma.
bool mayGroupThousands(std::string_view cell, char mark)
{
    cell.remove_prefix(cell.starts_with('-') || cell.starts_with('+') ? 1 : 0);
    return cell.size() > 4 && cell.size() <= 7 && cell[cell.size() - 4] == mark && !cell.starts_with('0');
}

} // namespace

CellReader::CellReader(const ParserSetup& setup, Commas commas)
    : m_sink(setup.sink), m_medium(setup.medium), m_commas(setup.choice.decimalComma ? Commas::Decimal : commas),
      m_sawDecimalComma(setup.choice.decimalComma), m_missing(setup.choice.missing),
      m_nextCodeCheck(setup.medium == Medium::File ? UINT64_MAX : 100), m_times(setup.choice.times)
{
}

void CellReader::preview(std::string_view cell)
{
    m_text = cell;
    std::ranges::replace(m_text, ',', '.');
    if (m_commas == Commas::Refused || !parseNumber(m_text)) {
        return;
    }
    if (m_text != cell) {
        m_sawDecimalComma = m_sawDecimalComma || !mayGroupThousands(cell, ',');
    } else if (cell.find('.') != std::string_view::npos) {
        m_sawDecimalPoint = m_sawDecimalPoint || !mayGroupThousands(cell, '.');
        m_doubtfulPoint = cell;
    } else {
        m_sawHundreds = m_sawHundreds || (cell.size() == 3 && !cell.starts_with('-'));
    }
}

void CellReader::previewWholeTimes(const std::vector<std::string>& times)
{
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

double CellReader::reading(std::string_view cell, double code)
{
    double value = 0;
    if (!readNumber(cell, value)) {
        value = readOther(trimmed(cell));
    } else if (m_sawDecimalComma && mayGroupThousands(cell, '.')) {
        throw BadRow(inQuotes(cell) + " has a point that may group thousands, in a file with decimal commas");
    }
    if (!std::isfinite(value) || value == code || m_missing.has(value)) {
        return std::isinf(value) ? value : missing;
    }
    m_codeDetector.add(value);
    if (m_codeDetector.count() == m_nextCodeCheck) {
        m_nextCodeCheck *= 4;
        warnOfSuspectCode();
    }
    return value;
}

double CellReader::readOther(std::string_view cell)
{
    if (m_missing.has(cell)) {
        return missing;
    }
    const std::size_t comma = m_commas == Commas::Refused ? std::string_view::npos : cell.find(',');
    if (comma == std::string_view::npos) {
        return parseReading(cell);
    }
    m_text = cell;
    m_text[comma] = '.';
    double value = 0;
    if (!readNumber(m_text, value)) {
        throw BadRow(inQuotes(cell) + " is not a number; write it without marks between the thousands");
    }
    if (!m_sawDecimalComma && (m_commas == Commas::Unsure || m_sawDecimalPoint) && mayGroupThousands(cell, ',')) {
        throw BadRow(inQuotes(cell) + " has a comma that may group thousands; if it does not, give --decimal-comma");
    }
    m_sawDecimalComma = true;
    return value;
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
        if (m_medium == Medium::File || m_medium == Medium::Pipe) {
            throw DateOrderError(unclear.what());
        }
        throw;
    }
}

void CellReader::finish()
{
    if (m_medium != Medium::Messages) { // finish() is called after every message, which is too early.
        warnOfSuspectCode();
    }
    if (m_commas == Commas::Decimal && m_sawHundreds && !m_doubtfulPoint.empty() && !m_sawDecimalPoint &&
        !m_sawDecimalComma) {
        m_sink.note("warning: the point in " + inQuotes(std::exchange(m_doubtfulPoint, {})) +
                    " is read as a decimal point; if it groups thousands, save the file without such marks");
    }
}

void CellReader::warnOfSuspectCode()
{
    if (const std::optional<std::string> warning = m_codeDetector.warning();
        warning && !std::exchange(m_warnedOfCode, true)) {
        m_sink.note(*warning);
    }
}

} // namespace tidemark
