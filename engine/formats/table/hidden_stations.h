#pragma once

#include "engine/core/readings.h"
#include "engine/formats/table/label_turns.h"
#include "engine/formats/table/table_roles.h"

#include <list>
#include <memory>
#include <unordered_map>

namespace tidemark {

/// Watches the columns of labels that have no role for signs that one of them tells stations apart, so that several
/// stations are not read as one. Its time and memory are bounded: it examines the first rows, and then a few after each
/// change of a label, which finds stations that have their rows together.
class HiddenStations {
public:
    using Cells = std::span<const std::string_view>;

    /// It watches nothing if the user has chosen the stations.
    HiddenStations(const TableShape& shape, const TableRoles& roles, const ParserSetup& setup);

    /// Takes each good row. Throws ColumnError, for this row and all later ones.
    void check(Cells cells, std::string_view station, std::optional<Time> time, const ReadingBuffer& readings)
    {
        if (!m_watched.empty()) {
            checkWatched(cells, station, time, readings.value(0));
        }
    }
    void follow(const ColumnNames& columns);
    /// Judges a table that was too short to be judged on the way. Throws ColumnError.
    void finish();

private:
    /// What a column's name says, and so how much evidence it takes.
    enum class Kind {
        /// Such as "device". Two labels must have rows at one time, or run side by side.
        Thing,
        /// Such as "id", which may also number the rows. Two labels must run side by side.
        Id,
        /// Such as "room" over whole numbers, which may also be readings. The evidence is that for text.
        Number,
        /// Any other text. Labels must have most of their times in common, and one row at each.
        Text,
    };

    /// The rows of one station that have one label.
    struct Series {
        std::string label;
        TimeSpan span;
        Time last;
        std::size_t times = 1;
        std::size_t sharedTimes = 0;
        /// Runs of the station's rows that have this label.
        std::size_t stays = 0;
        /// For a position, the one that came first at its last time.
        const Series* partner = nullptr;
    };

    struct Watched {
        std::size_t column = 0;
        Kind kind = Kind::Text;
        /// For labels that would be stations even if they have no time in common. Null for the others.
        std::unique_ptr<LabelTurns> turns = nullptr;
        /// The longitude's column, where the label is a position.
        std::optional<std::size_t> second = std::nullopt;
        std::string lastLabel = {};
        std::size_t examined = 0;
        std::size_t sinceChange = 0;
        /// Rows that have the station, label and time of an earlier one, as a profile's do.
        std::size_t repeats = 0;
        /// The keys are hashes: of a station and a label, of a station and a time, and of a station.
        std::unordered_map<std::size_t, Series> series = {};
        std::unordered_map<std::size_t, const Series*> firstAt = {};
        std::unordered_map<std::size_t, std::pair<Series*, const Series*>> lastTwo = {};
    };

    void watch(std::size_t column, Kind kind, bool mayTakeTurns);
    void watchPositions(const TableRoles& roles);
    static std::optional<Kind> kindOfNumbers(const TableShape& shape, std::size_t column, bool thing);
    bool movesAbout(const Watched& watched, const Series& own, const Series& before) const;
    void checkWatched(Cells cells, std::string_view station, std::optional<Time> time, double reading);
    void examineRow(Watched& watched, std::string_view station, Time time, double reading);
    const Series* examine(Watched& watched, std::string_view station, Time time) const;
    void convict(const Watched& watched, std::string_view one, std::string_view other);
    void convictOfTurns(const Watched& watched);

    ColumnNames m_columns;
    ColumnNames m_station;
    bool m_timed;
    /// A source of messages keeps a parser for each of thousands of senders.
    std::size_t m_firstRows;
    /// A list, since its items point into themselves.
    std::list<Watched> m_watched;
    std::int64_t m_rows = 0;
    Time m_lastTime;
    std::string m_joined;
    std::string m_verdict;
};

/// Such as "boat_id". Without such a word, a column of numbers may be readings.
bool namesIds(std::string_view name);

} // namespace tidemark
