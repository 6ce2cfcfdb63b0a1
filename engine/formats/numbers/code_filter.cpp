#include "engine/formats/numbers/code_filter.h"

#include "engine/core/text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/note_marks.h"
#include "engine/formats/variables.h"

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
      m_highestCode(medium == Medium::File ? -99.9 : -999), m_judge(std::move(judge)), m_medium(medium)
{
}

void CodeFilter::row(const Row& row)
{
    if (m_isOn && !row.raw) {
        Watch& watch = row.variable.empty() && m_unnamed != nullptr ? *m_unnamed : watchOf(row);
        if (watch.survey->add(row.readings)) {
            passWithoutCodes(row, watch);
            return;
        }
    }
    m_sink.row(row);
}

[[gnu::noinline]] CodeFilter::Watch& CodeFilter::watchOf(const Row& row)
{
    if (Watch* const known = m_watches.find(row.variable)) {
        return *known;
    }
    if (!row.variable.empty()) {
        checkVariableName(row.variable);
        if (m_watches.size() == maxVariables + (m_unnamed != nullptr ? 1 : 0)) {
            refuseExtraVariable(row.variable, m_medium);
        }
    }
    Watch& watch = m_watches.add(row.variable);
    watch.survey = m_judge.surveyOf ? &m_judge.surveyOf(row.variable) : &watch.ownSurvey;
    m_unnamed = row.variable.empty() ? &watch : m_unnamed;
    return watch;
}

void CodeFilter::passWithoutCodes(const Row& row, Watch& watch)
{
    m_readings.clear();
    for (std::size_t i = 0; i < row.readings.size(); ++i) {
        const double reading = row.readings.value(i);
        m_readings.add(isCode(reading, row.variable, watch) ? std::numeric_limits<double>::quiet_NaN() : reading);
    }
    Row clean = row;
    clean.readings = m_readings;
    clean.inPlace = false;
    m_sink.row(clean);
}

bool CodeFilter::isCode(double reading, std::string_view variable, Watch& watch)
{
    if (reading > m_highestCode || !isNegativeNines(reading) ||
        !(m_judge.isMissing ? m_judge.isMissing(variable, reading) : watch.ownSurvey.isFar(reading))) {
        return false;
    }
    if (watch.told.insert(reading).second) {
        m_sink.note(
            fmt::format("{}{}{}", variable.empty() ? "" : "in " + inQuotes(variable) + ", ", reading, missingCodeMark));
    }
    return true;
}

} // namespace tidemark
