#include "engine/formats/numbers/code_filter.h"

#include "engine/core/text.h"
#include "engine/formats/note_marks.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tidemark {

CodeFilter::CodeFilter(const ColumnChoice& choice, Medium medium, RowSink& sink) : CodeFilter(choice, medium, sink, {})
{
}

CodeFilter::CodeFilter(const ColumnChoice& choice, Medium medium, RowSink& sink, Judge judge)
    : m_sink(sink),
      m_isOn(std::ranges::none_of(choice.missing, [](const std::string& code) { return sameName(code, "none"); })),
      m_highestCode(medium == Medium::File ? -99.9 : -999), m_judge(std::move(judge))
{
}

void CodeFilter::row(const Row& row)
{
    if (m_isOn && !row.raw && (m_judge.survey != nullptr ? *m_judge.survey : m_ownSurvey).add(row.readings)) {
        passWithoutCodes(row);
    } else {
        m_sink.row(row);
    }
}

void CodeFilter::passWithoutCodes(const Row& row)
{
    m_readings.clear();
    for (std::size_t i = 0; i < row.readings.size(); ++i) {
        const double reading = row.readings.value(i);
        m_readings.add(isCode(reading) ? std::numeric_limits<double>::quiet_NaN() : reading);
    }
    Row clean = row;
    clean.readings = m_readings;
    clean.inPlace = false;
    m_sink.row(clean);
}

bool CodeFilter::isCode(double reading)
{
    if (reading > m_highestCode || !isNegativeNines(reading) ||
        !(m_judge.isMissing ? m_judge.isMissing(reading) : m_ownSurvey.isFar(reading))) {
        return false;
    }
    if (m_told.insert(reading).second) {
        m_sink.note(fmt::format("{}{}", reading, missingCodeMark));
    }
    return true;
}

} // namespace tidemark
