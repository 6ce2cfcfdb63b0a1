#pragma once

#include "engine/formats/held_row.h"

#include <deque>
#include <functional>

namespace tidemark {

bool areYearsApart(Time a, Time b);
/// Whether this is soon after one of the well-known dates that a clock starts from if it has not been set.
bool isNearAnEpoch(Time time);

/// Passes a file's rows on in their order, and turns the strays among them into bad rows.
///
/// A stray is one of a few rows that lie years from the rows before and after them, which agree with each other, at a
/// time that an unset clock gives or in the future. At either end of the file, the rows on the one side must be more,
/// and close together. Rows are held back only from a jump to such a time until it is judged.
class StrayRows final : public RowSink {
public:
    /// `line` returns the line of the row that is being passed. Times after `now` are in the future.
    StrayRows(RowSink& sink, std::function<std::size_t()> line, Time now = std::chrono::system_clock::now());

    void row(const Row& row) override;
    void badRow(std::size_t line, std::string_view cause) override;
    void note(const std::string& message) override { m_sink.note(message); }
    /// Judges the rows that are still held.
    void finish();
    /// The line of the row that is being passed on, which may have been read long before.
    std::size_t line() const { return m_releasedLine ? *m_releasedLine : m_line(); }

private:
    struct Held : HeldRow {
        /// Set for a bad row, which is held only to keep its place.
        std::optional<std::string> cause = std::nullopt;
        /// Whether it has a time and a reading. Other rows are neither strays nor evidence.
        bool counts = false;
        /// False for the later rows at one time, such as a profile's levels or the sensors that one logger stamps.
        bool startsReport = false;

        std::size_t bytesWithCause() const { return bytes() + (cause ? cause->size() : 0); }
    };

    /// Successive rows with no gap of years among them.
    struct Stretch {
        std::size_t rows = 0;
        Time last = {};
        TimeSpan span = {};
        /// How often the time changes from row to row, and by how much in all.
        std::size_t steps = 0;
        double stepSeconds = 0;

        double meanStepSeconds() const { return steps == 0 ? 0 : stepSeconds / static_cast<double>(steps); }
        /// Starts anew after a gap of years.
        void add(Time time);
    };

    bool isDoubtful(Time time) const;
    bool isDoubtfulAfter(const Stretch& stretch, Time time) const;
    bool startsDoubtfulRun(Time time) const;
    bool continuesReport(const Row& row) const;
    void countPassed(Time time);
    void hold(const Row& row, bool counts);
    void hold(Held held);
    bool goesOnFromARoundDate() const;
    void releaseFirst();
    std::size_t extend(Stretch& stretch, std::size_t from) const;
    bool mayBeReal(Time time, const Stretch& around, bool between) const;
    bool areStrays(std::size_t held) const;
    void release(bool stray);

    RowSink& m_sink;
    std::function<std::size_t()> m_line;
    Time m_now;
    /// The rows that were passed on last.
    Stretch m_before;
    /// All rows that were passed on, and the stretches that they make.
    std::size_t m_passedRows = 0;
    std::size_t m_stretches = 0;
    std::deque<Held> m_held;
    std::size_t m_heldReports = 0;
    std::size_t m_heldBytes = 0;
    std::size_t m_lastStrayLine = 0;
    /// Set while a held row is passed on.
    std::optional<std::size_t> m_releasedLine;
};

} // namespace tidemark
