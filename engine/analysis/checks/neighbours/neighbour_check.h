#pragma once

#include "engine/analysis/checks/neighbours/comparison.h"
#include "engine/analysis/checks/neighbours/distance_curve.h"
#include "engine/analysis/checks/neighbours/neighbour_finding.h"
#include "engine/analysis/places/agreed_clock.h"
#include "engine/analysis/places/station_map.h"
#include "engine/core/gap_estimator.h"

namespace tidemark {

/// Compares each report with those of the nearest stations. docs/alerts.md describes the method.
///
/// There are two tests. That of the *level* asks whether the station differs from its neighbours by more than stations
/// so far apart do. That of the *change* asks whether it has left its usual difference from each of them.
class NeighbourCheck {
public:
    /// Without a limit, it learns its own.
    explicit NeighbourCheck(std::optional<double> limit = std::nullopt) : m_limit(limit) {}

    NeighbourFinding update(StationId id, Time time, double value, Location location);
    /// Call the first some updates ahead, and the second about half as many.
    void prefetchStation(StationId id) const;
    void prefetchNeighbours(StationId id) const;
    /// Handles an empty update.
    void dropLastReport(StationId id);
    void forget(StationId id);
    /// `old` is as for renumbered(). It must follow the loading of a state.
    void renumber(const std::vector<StationId>& old);

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_map, m_clock, m_reports, m_latest, m_stations, m_levels, m_changes, m_usualLevelScore,
                m_usualChangeScore, m_reporting);
    }

private:
    struct Sample {
        Time time = Time::min();
        double value = 0;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(time, value);
        }
    };

    /// What the others read of a station. It is kept apart from the rest, so that that of a large fleet stays cached.
    struct Latest {
        Sample report;
        /// The change for each second since the report before.
        double slope = 0;
        /// In seconds.
        float usualGap = 0;
        bool isFlagged = false;
        /// Either keeps its pairs out of the fleet's curves. In a small fleet, they would hide the fault.
        bool standsOut = false;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(report, slope, usualGap, isFlagged, standsOut);
        }
    };

    /// A station and one of its neighbours.
    struct Pair {
        StationId other = noStation;
        DistanceCurve::Step distance = 0;
        /// Whether the report that is being checked has given it a new difference.
        bool isNew = false;
        /// In kilometres from the station.
        float east = 0;
        float north = 0;
        /// The station's own value at the time of the neighbour's last report, and by how much that was higher.
        Sample own;
        double difference = 0;
        double usualDifference = 0;
        /// The mean distance of the differences from the usual one.
        double scatter = 0;
        /// The sum of the weights of the reports that those two were learnt from.
        double learnt = 0;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(other, distance, east, north, own, difference, usualDifference, scatter, learnt);
        }
    };

    /// A test's scores for one station. A score is a difference as a share of what would be gross.
    struct Evidence {
        /// The mean of the recent scores.
        double lasting = 0;
        /// How many reports in a row have been gross, and how many unremarkable.
        std::uint8_t grossRun = 0;
        std::uint8_t cleanRun = 0;
        bool isRaised = false;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(lasting, grossRun, cleanRun, isRaised);
        }
    };

    struct Station {
        /// The newest first.
        std::array<Sample, 3> reports;
        GapEstimator gaps;
        /// The mean size of a change between reports.
        double usualChange = 0;
        /// The sum of its reports' weights.
        double age = 0;
        Evidence level;
        Evidence change;
        /// How many reports in a row have been past a given limit.
        std::uint8_t reportsPastLimit = 0;
        /// How many reports in a row have had too few neighbours to be compared with.
        std::uint8_t reportsAlone = 0;
        /// As in the last finding.
        bool sharesLevel = false;
        bool sharesChange = false;
        std::array<Pair, neighbourCount> pairs;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(reports, gaps.seconds, gaps.count, usualChange, age, level, change, reportsPastLimit, reportsAlone,
                    sharesLevel, sharesChange, pairs);
        }
    };

    /// What judge() makes of a report.
    struct Judgement {
        NeighbourFinding finding;
        bool standsOut = false;
        /// It is leaving its usual place among its neighbours.
        bool isLeaving = false;
    };
    struct Test;
    struct Outcome;

    double addReport(Station& station, Sample report);
    void findNeighbours(StationId id, Station& station);
    static void pairUp(const Station& station, Sample theirs, Pair& pair);
    bool isCurrent(const Station& station, const Pair& pair) const;
    void compare(Station& station, Comparison& levels, Comparison& changes);
    void dropIfSilent(const Station& station, const Pair& pair);
    NeighbourFinding judgeByLimit(Station& station, const Comparison& levels) const;
    Judgement judge(Station& station, Comparison& levels, Comparison& changes, double weight);
    static void settleSharing(Station& station, NeighbourFinding& finding);
    double levelLeeway() const;
    static void weigh(const Test& test, const Outcome& outcome, double usualScore, double weight, Evidence& evidence);
    void learn(Station& station, const Latest& own, double weight, bool isLeaving);
    void learnUsual(Pair& pair, double weight, bool isSlow) const;
    void nameNeighbours(const Station& station, NeighbourFinding& finding) const;

    std::optional<double> m_limit;
    StationMap m_map;
    AgreedClock m_clock;
    std::uint64_t m_reports = 0;
    std::vector<Latest> m_latest;
    std::vector<Station> m_stations;
    /// The sizes of the pairs' differences, and of their distances from the usual ones.
    DistanceCurve m_levels;
    DistanceCurve m_changes;
    /// The 85th percentiles of the sizes of all stations' lasting scores.
    double m_usualLevelScore = 0.05;
    double m_usualChangeScore = 0.05;
    /// How many stations have reported.
    std::uint64_t m_reporting = 0;
};

} // namespace tidemark
