#pragma once

#include "engine/formats/row.h"

namespace tidemark {

/// Passes on the rows of a table's variables, and gathers their troubles, so that one which they share is told once.
class RowTroubles final : public RowSink {
public:
    explicit RowTroubles(RowSink& sink) : m_sink(sink) {}

    void row(const Row& row) override { m_sink.row(row); }
    void badRow(std::size_t line, std::string_view cause) override { add({}, line, cause); }
    void note(const std::string& message) override;

    void add(std::string_view variable, std::size_t line, std::string_view cause);
    bool empty() const { return m_troubles.empty(); }
    /// Forgets the troubles of a line that has turned out not to be data.
    void drop(std::size_t line);
    /// Tells the sink of them all, and forgets them.
    void report();

private:
    struct Trouble {
        /// Empty if it is not one variable's alone.
        std::string variable;
        std::size_t line = 0;
        std::string cause;
    };

    RowSink& m_sink;
    std::vector<Trouble> m_troubles;
    std::string m_lastNote;
};

} // namespace tidemark
