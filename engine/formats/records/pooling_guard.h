#pragma once

#include "engine/core/input_error.h"
#include "engine/formats/records/mix_watch.h"
#include "engine/formats/table/label_turns.h"
#include "engine/formats/text/line_parser.h"
#include "engine/formats/wire/variable_statement.h"

namespace tidemark {

/// Refuses records that are of another station or variable than the earlier ones, and says which option sorts them.
/// A refusal is a ColumnError in a file or a pipe, and a BadRow elsewhere.
class PoolingGuard {
public:
    PoolingGuard(const ParserSetup& setup, const RecordSample& sample, std::vector<WatchedField> watched,
                 const ColumnNames& values);

    /// That of the records that have passed check(). It is empty for a file or a pipe.
    std::string_view statedVariable() const { return m_statement.text(); }

    /// `picked` has one entry for each watched field.
    void check(std::span<const Picked> picked, std::string_view station, std::optional<Time> time, double reading)
    {
        if (!m_watched.empty()) {
            checkFields(picked, time, reading);
        }
        if (m_inSeries) {
            checkSeries(station, time.value_or(Time()));
        }
    }
    /// For records that name no station. `fields` are those of the latitude and the longitude.
    void checkPlace(Location place, Time time, const ColumnNames& fields);
    /// The records that follow are another list. One station's lists in a document may not overlap in time.
    void startSeries(bool inNewDocument);
    void endSeries() { m_inSeries = false; }
    /// Call it at the end of a file or a pipe.
    void finish() const;

    [[noreturn]] void refuse(const std::string& cause) const;
    /// The same where --variables all would read the records, which the message then offers.
    [[noreturn]] void refuseSeveralVariables(std::string cause) const;

private:
    struct Span {
        Time first;
        Time last;
    };
    struct Turns {
        explicit Turns(std::string_view name) : judge(name) {}

        LabelTurns judge;
        std::string last;
        std::string before;
        std::size_t changes = 0;
    };
    using Spans = std::map<std::string, Span, std::less<>>;

    static void cover(Spans& spans, std::string_view station, Span span);
    void checkFields(std::span<const Picked> picked, std::optional<Time> time, double reading);
    void stateMarks(std::span<const Picked> picked);
    void checkTurns(std::size_t field, std::string_view label, Time time, double reading);
    void refuseLabels(std::size_t field) const;
    void checkSeries(std::string_view station, Time time);
    std::string adviceOnStations() const;

    bool m_fatal;
    bool m_readsOneVariable;
    ColumnNames m_fields;
    ColumnNames m_outerFields;
    std::vector<WatchedField> m_watched;
    /// By place in `m_watched`, the labels that are still judged. That is done only in a file or a pipe.
    std::map<std::size_t, Turns> m_turns;
    std::shared_ptr<MixWatch> m_watch;
    VariableStatement m_statement;
    /// By place in `m_watched`, the name under which each mark that has had no text yet is to be stated.
    std::map<std::size_t, std::string> m_unstated;
    bool m_inSeries = false;
    /// By station, the times of the document's earlier lists, and of the one that is being read.
    Spans m_earlier;
    Spans m_current;
};

} // namespace tidemark
