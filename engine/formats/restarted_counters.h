#pragma once

#include "engine/core/station_names.h"
#include "engine/formats/held_row.h"

#include <deque>
#include <functional>

namespace tidemark {

/// Passes a file's rows on in their order. Where a station's time is a counter that starts again, as millis() does at a
/// reset, its later times are counted on from its last one, so that sorting does not mix the two runs.
///
/// A counter starts again if it has risen steadily, falls back to about its first time or below, and rises from there.
/// That leaves out a lone late row, rows that are repeated, an earlier part that joins up with the first, and files
/// that are unsorted or newest first. Rows are held back only from a fall until it is judged.
class RestartedCounters final : public RowSink {
public:
    /// `line` returns the line that is being read.
    RestartedCounters(RowSink& sink, std::function<std::size_t()> line);

    void row(const Row& row) override;
    void badRow(std::size_t line, std::string_view cause) override { m_sink.badRow(line, cause); }
    void note(const std::string& message) override { m_sink.note(message); }
    /// Judges the rows that are still held.
    void finish();

private:
    /// One station's present run, in the times that the file has.
    struct Counter {
        Duration first{};
        Duration last{};
        /// Hashes of its first few rows.
        std::vector<std::size_t> firstRows = {};
        std::int64_t rises = 0;
        /// The mean step, of the run before if this one has had none.
        Duration step{};
        Duration offset{};
        /// How many restarts the file had had at its last row.
        std::size_t restartsSeen = 0;
    };

    struct Held : HeldRow {
        /// Null for a row that is not followed.
        Counter* counter = nullptr;

        Duration count() const { return time().time_since_epoch(); }
    };

    void follow(const Row& row);
    Counter* counterOf(const Row& row);
    bool fallsToStart(const Counter& counter, Duration time) const;
    bool repeatsStart(const Counter& counter) const;
    bool restartsAfterTwoTimes(const Counter& counter) const;
    bool firstHeldRestarts() const;
    void restart(Counter& counter, Duration time);
    void pass(const Row& row, Counter* counter);
    void release();

    RowSink& m_sink;
    std::function<std::size_t()> m_line;
    StationNames m_names;
    std::deque<Counter> m_counters;
    StationId m_lastStation = 0;
    /// Over all stations: how often a time has risen, and fallen without a restart.
    std::size_t m_rises = 0;
    std::size_t m_falls = 0;
    std::size_t m_restarts = 0;
    Duration m_lastOffset{};
    std::deque<Held> m_held;
    std::size_t m_heldBytes = 0;
};

} // namespace tidemark
