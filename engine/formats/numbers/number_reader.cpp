#include "engine/formats/numbers/number_reader.h"

#include "engine/core/input_error.h"
#include "engine/formats/whole_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tidemark {

NumberReader::NumberReader(const ColumnChoice& choice, Medium medium, UsualMark usual)
    : m_missing(choice.missing), m_medium(medium), m_usual(usual), m_watchesPoints(!choice.decimalPoint),
      m_survey(choice.marks), m_variable(choice.variables.size() == 1 ? choice.variables.front() : "")
{
    if (choice.decimalComma || choice.decimalPoint) {
        m_given = choice.decimalComma ? ',' : '.';
    }
}

void NumberReader::preview(std::string_view cell)
{
    const std::string_view size = sizeInAccounts(trimmed(cell));
    seen().add(size.empty() ? cell : size);
    m_signs.preview(cell);
}

double NumberReader::settlePlain(std::string_view cell, double value)
{
    if (m_seen.hundreds && std::ranges::find(cell, '.') == cell.end()) {
        return value; // One more whole number shows nothing new.
    }
    const MarkEvidence before = m_seen;
    if (seen().addPlain(cell)) {
        value = isDecimal('.', cell) ? value : WrittenNumber(cell).withComma.value_or(value);
    } else {
        checkAssumption(cell, before);
    }
    const bool settled = m_seen.point || (m_usual == UsualMark::Point && m_assumed && !m_seen.comma);
    m_watchesPoints = m_given == ',' || !settled;
    return value;
}

std::optional<double> NumberReader::readWritten(std::string_view cell)
{
    if (m_missing.has(cell) || isWordForAGap(cell)) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    const std::string_view size = sizeInAccounts(cell);
    const std::optional<double> value = readWithMarks(size.empty() ? cell : size);
    if (!value || (!size.empty() && !m_signs.isNegative(cell, *value))) {
        return std::nullopt;
    }
    return unlessDeclared(size.empty() ? *value : 0 - *value);
}

std::optional<double> NumberReader::readWithMarks(std::string_view cell)
{
    const WrittenNumber number(cell);
    if (!number.isNumber() || (m_given == '.' && !number.withPoint)) {
        return std::nullopt;
    }
    const MarkEvidence before = m_seen;
    const double withPoint = number.withPoint.value_or(0);
    const double withComma = number.withComma.value_or(0);
    if (!seen().add(cell, number)) {
        checkAssumption(cell, before);
        return number.withPoint ? withPoint : withComma;
    }
    // The number is smaller where its one mark is the decimal mark.
    const char mark = std::abs(withPoint) < std::abs(withComma) ? '.' : ',';
    return isDecimal(mark, cell) == (mark == '.') ? withPoint : withComma;
}

bool NumberReader::isDecimal(char mark, std::string_view cell)
{
    if (m_given != 0 || isCollecting()) {
        return mark == m_given;
    }
    // The usual file is not read twice for having three decimals.
    if (!m_seen.showsAMark() && (mark == ',' || m_usual != UsualMark::Point)) {
        readAhead();
    }
    if (m_seen.shows(mark)) {
        return true;
    }
    const std::optional<bool> decimal = guessIfDecimal(mark);
    if (!decimal && !m_sawOnlyPart) {
        refuse(fmt::format(
            "the {} in {} may group thousands or be the decimal mark, and the other numbers do not show which",
            mark == '.' ? "point" : "comma", inQuotes(cell)));
    }
    if (decimal && !m_assumed) {
        m_assumed = {std::string(cell), mark, *decimal};
    }
    return decimal.value_or(true);
}

void NumberReader::readAhead()
{
    if (m_survey == nullptr || std::exchange(m_hasReadAhead, true)) {
        return;
    }
    const MarkSurvey::Findings found = m_survey->readAhead(m_variable);
    m_seen.add(found.file);
    (found.others.showsAMark() ? m_nearby : m_seen).add(found.others);
    m_sawOnlyPart = found.partial;
}

/// For a mark that no reading has shown to be the decimal one. Nothing if there is no evidence, or it disagrees.
std::optional<bool> NumberReader::guessIfDecimal(char mark) const
{
    const bool isUsualPoint = m_usual == UsualMark::Point && mark == '.';
    if (m_seen.showsAMark()) {
        // Where points are the rule, one mistyped "21,5" must not make thousands of the 20.123 around it.
        return !isUsualPoint || m_seen.hundreds ? std::optional(false) : std::nullopt;
    }
    if (isUsualPoint) {
        return true;
    }
    const bool usualIsDecimal = m_usual != UsualMark::Point;
    bool usualHolds = m_seen.suggestsCounts() || m_seen.ambiguousPoint;
    if (usualIsDecimal) {
        usualHolds = !m_seen.suggestsCounts() &&
                     (mark == '.' ? !m_seen.ambiguousComma : m_usual == UsualMark::Comma && !m_seen.ambiguousPoint);
    }
    if (m_nearby.point == m_nearby.comma) {
        return usualHolds ? std::optional(usualIsDecimal) : std::nullopt;
    }
    const bool nearby = m_nearby.shows(mark);
    return !usualHolds || usualIsDecimal == nearby || m_nearby.grouped ? std::optional(nearby) : std::nullopt;
}

/// A link goes on after the refusal, so the evidence is taken back: one garbled cell must not change the later ones.
void NumberReader::checkAssumption(std::string_view cell, const MarkEvidence& before)
{
    if (m_assumed && m_seen.showsAMark() && m_seen.shows(m_assumed->mark) != m_assumed->decimal) {
        m_seen = before;
        refuse(fmt::format("{} leaves it unclear whether the mark in the earlier {} groups thousands", inQuotes(cell),
                           inQuotes(m_assumed->cell)));
    }
}

void NumberReader::refuse(const std::string& cause) const
{
    const std::string message = cause + "; give --decimal-comma or --decimal-point to name the decimal mark";
    if (isWholeInput(m_medium)) {
        throw InputError(message);
    }
    throw BadRow(message);
}

} // namespace tidemark
