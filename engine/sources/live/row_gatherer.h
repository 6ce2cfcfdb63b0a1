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

    /// Where reading has got to in a lane.
    struct LanePlace {
        Lane lane;
        /// It counts the rows that have been read, also those below.
        Bookmark bookmark = {};
        /// So many of the place's first rows were applied by an earlier run.
        std::uint64_t applied = 0;
        /// Whether those are passed on for their order. See Order::ReadBefore.
        bool judgesAgain = false;

        bool isCatchingUp() const { return bookmark.updates < applied; }
    };

    /// While it exists, rows are neither passed on nor counted. It is for showing a reader the headers that an earlier
    /// run on the same store has read.
    class Ignoring {
    public:
        explicit Ignoring(RowGatherer& rows) : m_rows(rows) { rows.readFrom(&m_place); }
        Ignoring(const Ignoring&) = delete;
        Ignoring& operator=(const Ignoring&) = delete;
        ~Ignoring() { m_rows.readFrom(nullptr); }

    private:
        RowGatherer& m_rows;
        LanePlace m_place{.lane = {}, .applied = UINT64_MAX};
    };

    explicit RowGatherer(LiveOutput& output)
        : m_output(output), m_hasVariables(!output.choice().variables.empty()), m_variableChoice(output.choice())
    {
    }

    /// Announces that `bytes` bytes have just arrived. The rows that follow are parsed from them.
    void begin(const Origin& origin, std::size_t bytes);
    /// The rows that follow belong to this place, which must stay valid until the next call. It may be null.
    /// These two do nothing unless a store keeps the source's place.
    void readFrom(LanePlace* place);
    /// For a source that has no bookmark for what it reads next, but may have had it in an earlier run on the store.
    /// While this is on, a row counts as read before if it is no newer than its series.
    void setMayRepeatStore(bool mayRepeat) { m_mayRepeatStore = mayRepeat && m_output.resumption() != nullptr; }
    /// The lane has this bookmark after the rows so far.
    void mark(Lane lane, std::optional<Bookmark> bookmark);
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
    bool countInLane();
    bool repeatsStore(const Row& row, Readings readings) const;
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
    LanePlace* m_place = nullptr;
    /// The last of the gathered marks is that place's.
    bool m_placeIsMarked = false;
    bool m_mayRepeatStore = false;
    GatheredUpdates m_gathered;
    Layout m_layout;
    std::optional<RowConverter> m_converter;
    bool m_anyUsable = false;
    bool m_hasToldOfLocation = false;
};

} // namespace tidemark
