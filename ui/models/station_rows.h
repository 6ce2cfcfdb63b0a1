#pragma once

#include "engine/core/series/roster.h"
#include "engine/formats/location.h"
#include "engine/history/snapshot.h"

#include <QString>

#include <cmath>

namespace tidemark {

enum class StationColumn { Name, Age, Rate, Readings, Median, Percentile, Flags, FullName, Group };
inline constexpr int stationColumns = 9;

/// The latest figures of all stations, indexed by id. It is immutable once it is shared.
struct StationRows {
    /// A figure that is unknown is NaN.
    struct Figures {
        /// The time since the station's last update, by the data's clock and any silence of the live sources.
        float ageSeconds = NAN;
        /// The rate of its recent updates, in data time. It falls while an update is overdue, and is 0 once that is ten
        /// gaps late.
        float updatesPerSecond = NAN;
        std::uint32_t readings = 0;
        double median = NAN;
        /// The percentile of its median among all stations' medians, with ties counted half.
        float percentile = NAN;
        /// One bit for each Check.
        std::uint32_t flags = 0;
        bool stale = false;
        /// A forgotten station is neither listed nor counted.
        bool forgotten = false;
        /// It is on the roster, and has not reported. Such stations come after all others.
        bool missing = false;
    };

    struct Site {
        StationId station = 0;
        Location location;
    };

    std::shared_ptr<const std::vector<QString>> names = std::make_shared<std::vector<QString>>();
    std::vector<Figures> figures;
    /// What the roster calls each station, and its group. Each ends with the last station that has one.
    std::vector<QString> fullNames;
    std::vector<QString> groups;
    /// Only stations that have a position are listed.
    std::vector<Site> sites;
    /// How many stations are not forgotten.
    std::size_t stations = 0;
    /// How many of those are missing, and how many have a flag up.
    std::size_t missing = 0;
    std::size_t flagged = 0;

    /// The column is Name, FullName or Group.
    QString textIn(StationColumn column, StationId id) const;
};

struct StationQuery {
    /// A part of the name, the full name or the group, in any case.
    QString search;
    /// Without a column, stations are in order of first appearance.
    std::optional<StationColumn> sortBy = std::nullopt;
    bool descending = false;

    bool operator==(const StationQuery&) const = default;
};

/// The matching stations, sorted. Those without a figure come last in either direction, and numbers in names are
/// compared by value.
std::vector<StationId> matchingStations(const StationRows& rows, const StationQuery& query);

/// The stations that are expected in the channel that is shown.
struct ExpectedStations {
    /// See StationGroups. Both may be null.
    std::shared_ptr<const Roster> roster;
    std::shared_ptr<const Roster> inEffect;
    /// Empty for the whole fleet.
    std::string group;
};

/// Collects the stations' figures from successive snapshots, each of which may cover only a part of the fleet.
class StationLedger {
public:
    /// The part of a snapshot that the ledger needs.
    struct Changes {
        explicit Changes(const Snapshot& snapshot);

        std::size_t kept;
        std::vector<std::string> names;
        std::vector<StationId> forgotten;
        std::size_t firstRow;
        std::vector<StationRow> rows;
        std::vector<std::string> groups;
        Time clock;
        std::vector<std::shared_ptr<const StationLocations>> locations;
    };

    /// Changes that build on names which the ledger lacks are ignored.
    void add(const Changes& changes);
    /// `silence` is added to every age. See Silence::dataTime.
    std::shared_ptr<const StationRows> currentRows(Duration silence, const ExpectedStations& expected = {});

private:
    struct Entry {
        StationRows::Figures figures;
        /// As a source has placed it, and as its last update did, which may have been by an earlier roster.
        std::optional<Location> location;
        std::optional<Location> lastLocation;
        QString group;
        double usualGap = HUGE_VAL;
        /// The data's clock when the station was last seen to have sent. It is later than the station's own time if
        /// that is slow.
        Time heardAt = Time::min();
        std::uint64_t gaps = 0;
        float unheardSeconds = NAN;
        /// The next rate is measured from this time and this count of gaps.
        Time rateStartTime;
        std::uint64_t rateStartGaps = 0;
    };

    static void measureRate(Entry& entry, const StationRow& row);
    static StationRows::Figures figuresAfter(Duration silence, const Entry& entry);

    std::vector<QString> m_names;
    std::shared_ptr<const std::vector<QString>> m_sharedNames;
    std::vector<Entry> m_entries;
};

} // namespace tidemark
