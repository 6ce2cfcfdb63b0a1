#include "engine/formats/time_judges.h"

#include "engine/formats/name_check.h"
#include "engine/formats/variables.h"

namespace tidemark {

TimeJudges::Judges::Judges(RowSink& sink, const std::function<std::size_t()>& line)
    : counters(sink, [this] { return strays.line(); }), strays(counters, line)
{
}

TimeJudges::TimeJudges(RowSink& sink, std::function<std::size_t()> line, bool judges)
    : m_sink(sink), m_line(std::move(line)), m_judges(judges), m_unnamed(sink, m_line)
{
}

void TimeJudges::row(const Row& row)
{
    if (!row.variable.empty()) {
        passVariable(row);
    } else if (m_judges) {
        m_unnamed.strays.row(row);
    } else {
        m_sink.row(row);
    }
}

[[gnu::noinline]] void TimeJudges::passVariable(Row row)
{
    row.order = ++m_rows;
    if (!m_judges) {
        m_sink.row(row);
        return;
    }
    Judges* judges = m_ofVariables.find(row.variable);
    if (judges == nullptr) {
        checkVariableName(row.variable);
        if (m_ofVariables.size() == maxVariables) {
            refuseExtraVariable(row.variable, Medium::File);
        }
        judges = &m_ofVariables.add(row.variable, m_sink, m_line);
    }
    judges->strays.row(row);
}

void TimeJudges::finish()
{
    const auto finishOne = [](Judges& judges) {
        judges.strays.finish();
        judges.counters.finish();
    };
    finishOne(m_unnamed);
    for (const auto& [variable, judges] : m_ofVariables) {
        finishOne(*judges);
    }
}

} // namespace tidemark
