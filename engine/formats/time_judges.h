#pragma once

#include "engine/formats/per_variable.h"
#include "engine/formats/restarted_counters.h"
#include "engine/formats/stray_rows.h"

namespace tidemark {

/// Takes the rows of a file through StrayRows and RestartedCounters. Each variable has its own two, so its rows fare as
/// if it were read alone. Rows of variables get their Row::order here.
class TimeJudges final : public RowSink {
public:
    /// `line` returns the line that is being read. Unless `judges` is set, rows only get their order.
    TimeJudges(RowSink& sink, std::function<std::size_t()> line, bool judges);

    /// Throws InputError if there are too many variables.
    void row(const Row& row) override;
    void badRow(std::size_t line, std::string_view cause) override { m_unnamed.strays.badRow(line, cause); }
    void note(const std::string& message) override { m_sink.note(message); }
    /// Judges the rows that are still held.
    void finish();

private:
    struct Judges {
        Judges(RowSink& sink, const std::function<std::size_t()>& line);

        RestartedCounters counters;
        StrayRows strays;
    };

    void passVariable(Row row);

    RowSink& m_sink;
    std::function<std::size_t()> m_line;
    bool m_judges;
    Judges m_unnamed;
    PerVariable<Judges> m_ofVariables;
    std::uint64_t m_rows = 0;
};

} // namespace tidemark
