#pragma once

#include "engine/formats/records/variables/variable_choice.h"
#include "engine/formats/units/row_converter.h"
#include "engine/sources/live/live_output.h"

#include <map>
#include <set>

namespace tidemark {

/// Takes the rows that one thread reads, and passes them to the live output many at a time.
class RowGatherer final : public RowSink {
public:
    /// How old a broker's message is.
    enum class Age {
        Fresh,
        /// It was already waiting when the source started. It gives a result, but raises no alert.
        Backlog,
        /// An earlier run has read it. It only rebuilds the state, and counts neither as received nor as skipped.
        ReadBefore,
    };

    /// Where the bytes came from. The texts must stay valid until the bytes have been parsed.
    struct Origin {
        /// Starts the messages about bad rows.
        std::string_view name;
        /// The station and the time of rows that give none.
        std::string_view station = {};
        std::optional<Time> time = std::nullopt;
        Age age = Age::Fresh;
    };

    explicit RowGatherer(LiveOutput& output)
        : m_output(output), m_hasVariables(!output.choice().variables.empty()), m_variableChoice(output.choice())
    {
    }

    /// Announces that `bytes` bytes have just arrived. The rows that follow are parsed from them.
    void begin(const Origin& origin, std::size_t bytes);
    /// Must be called before the bytes are overwritten, since rows may point into them.
    void flush();
    /// Passes the layout on if it is new.
    void describe(const Layout* layout);

    void row(const Row& row) override;
    void badRow(std::size_t line, std::string_view cause) override;
    void note(const std::string& message) override { m_output.note(message); }

    /// Whether any row has had a reading, or has withdrawn a station's.
    bool anyUsable() const { return m_anyUsable; }
    /// Those that rows have had so far.
    const std::set<std::string, std::less<>>& variables() const { return m_variables; }

private:
    void add(const Row& row);
    void checkStatement(const Row& row);
    void meetVariable(const Row& row);
    Readings converted(const Row& row);

    LiveOutput& m_output;
    bool m_hasVariables;
    VariableChoice m_variableChoice;
    std::set<std::string, std::less<>> m_variables;
    /// By variable, the last statement that the output has let pass.
    std::map<std::string, std::string, std::less<>> m_statements;
    Origin m_origin;
    GatheredUpdates m_gathered;
    Layout m_layout;
    std::optional<RowConverter> m_converter;
    bool m_anyUsable = false;
    bool m_hasToldOfLocation = false;
};

} // namespace tidemark
