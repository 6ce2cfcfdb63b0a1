#pragma once

#include "engine/formats/location.h"
#include "engine/history/snapshot.h"

#include <QString>

#include <cmath>

namespace tidemark {

/// All stations as they were last seen, by their ids. It is never changed once it is made.
struct StationRows {
    /// NaN where there is no figure.
    struct Figures {
        /// By the clock.
        float ageSeconds = NAN;
        /// Of late, in data time.
        float updatesPerSecond = NAN;
        std::uint32_t readings = 0;
        float median = NAN;
        /// Among the medians, with ties counted half.
        float percentile = NAN;
        /// One bit for each Check.
        std::uint32_t flags = 0;
    };

    struct Site {
        StationId station = 0;
        Location location;
    };

    std::shared_ptr<const std::vector<QString>> names = std::make_shared<std::vector<QString>>();
    std::vector<Figures> figures;
    /// Of those that have a position.
    std::vector<Site> sites;
};

enum class StationColumn { Name, Age, Rate, Readings, Median, Percentile, Flags };
inline constexpr int stationColumns = 7;

struct StationQuery {
    /// A part of the name, in any case.
    QString search;
    /// Nothing for the order of first appearance.
    std::optional<StationColumn> sortBy = std::nullopt;
    bool descending = false;

    bool operator==(const StationQuery&) const = default;
};

/// The stations that match. Those without a figure come last in either direction, and numbers in names count as
/// numbers.
std::vector<StationId> matchingStations(const StationRows& rows, const StationQuery& query);

/// Puts together what successive snapshots tell of the stations.
class StationLedger {
public:
    /// What it needs of a snapshot.
    struct Changes {
        explicit Changes(const Snapshot& snapshot);

        std::size_t kept;
        std::vector<std::string> names;
        std::size_t firstRow;
        std::vector<StationRow> rows;
        Time clock;
        std::vector<std::shared_ptr<const StationLocations>> locations;
    };

    void add(const Changes& changes);
    /// `lull` is added to every age: the real time for which live sources have left the clock standing.
    std::shared_ptr<const StationRows> currentRows(Duration idleTime);

private:
    struct Entry {
        StationRows::Figures figures;
        std::optional<Location> location;
        /// Where the next rate is counted from.
        Time rateStartTime;
        std::uint64_t rateStartGaps = 0;
    };

    static void measureRate(Entry& entry, const StationRow& row);

    std::vector<QString> m_names;
    std::shared_ptr<const std::vector<QString>> m_sharedNames;
    std::vector<Entry> m_entries;
};

} // namespace tidemark
