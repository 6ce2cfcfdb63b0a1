#pragma once

#include "engine/analysis/checks/neighbours/neighbour_check.h"
#include "engine/analysis/checks/peer_checks.h"
#include "engine/analysis/checks/qartod.h"
#include "engine/analysis/checks/silence_check.h"
#include "engine/core/station_names.h"

#include <limits>

namespace tidemark {

/// What the checks make of a station's latest update.
struct Verdict {
    /// Both are NaN if the station holds no readings.
    double median = std::numeric_limits<double>::quiet_NaN();
    /// The median's percentile among the medians of all stations that hold readings.
    float percentile = std::numeric_limits<float>::quiet_NaN();
    /// In the order of Check. The spike flag is about the station's previous report.
    std::array<Flag, checkCount> flags = {Flag::NotEvaluated, Flag::NotEvaluated, Flag::NotEvaluated,
                                          Flag::NotEvaluated, Flag::NotEvaluated, Flag::NotEvaluated,
                                          Flag::NotEvaluated, Flag::NotEvaluated};

    Flag& operator[](Check check) { return flags[static_cast<std::size_t>(check)]; }
    Flag operator[](Check check) const { return flags[static_cast<std::size_t>(check)]; }
    /// Returns one bit for each check that flags the station.
    std::uint32_t raised() const;
};

/// Runs every check on every update, and makes an alert when a station's flag goes up.
///
/// Every change of a station's median goes to neighbours() and rank() first, then to update(), withdraw(), set() or
/// forget(), and last to silence(). Each needs only what those before it return, so each may be on another
/// thread.
class StationChecks {
public:
    explicit StationChecks(const CheckSettings& settings);

    /// The median is NaN if the station holds no readings.
    Standing rank(StationId id, double median) { return m_ranks.set(id, median); }
    NeighbourCheck& neighbours() { return m_neighbours; }
    /// What rank() and neighbours() have made of an update.
    struct Peers {
        const Standing& standing;
        /// Null if no station has a position.
        const NeighbourFinding* neighbours = nullptr;
        /// The fleet's, for an alert to name the neighbours by.
        StationNames::View names = {};
    };
    /// The update gets its flags whether or not it may alert.
    CheckedUpdate update(StationId id, std::string_view name, const Report& report, const Peers& peers, bool mayAlert,
                         std::vector<Alert>& alerts);
    /// Call it a few updates ahead, so that the state of a station in a large fleet is in the cache by then.
    void prefetch(StationId id) const;
    /// Handles an empty update.
    void withdraw(StationId id);
    /// Sets the median of a station whose readings have changed without an update: they expired (NaN) or were loaded.
    void set(StationId id, double median);
    void forget(StationId id);
    /// As update() or withdraw() has left it.
    const Verdict& lastVerdict(StationId id) const { return m_stations[id].verdict; }

    SilenceCheck& silence() { return m_silence; }
    const SilenceCheck& silence() const { return m_silence; }

    /// From an alert until the station has passed that check often enough for another to come.
    bool isAlarming(StationId id, Check check) const
    {
        return id < m_stations.size() && m_stations[id].passesNeeded[static_cast<std::size_t>(check)] > 0;
    }
    void endAlarms(StationId id) { m_stations[id].passesNeeded = {}; }
    /// Whether the station has sent an update, even an empty one, since the checks began.
    bool hasJudged(StationId id) const
    {
        return id < m_stations.size() &&
               (m_stations[id].series.reports() > 0 || m_stations[id].verdict[Check::Silent] == Flag::Missing);
    }
    /// Whether the checks raise this recorded alert themselves when they are given the same updates.
    bool wouldRaise(const Alert& alert) const;

    /// The station's latest verdict, with its percentile and its silence brought up to date.
    Verdict current(StationId id) const;
    /// Like current(), but it leaves the percentile as it was, which saves a search.
    Verdict flagsOf(StationId id) const;
    const CheckSettings& settings() const { return m_settings; }
    /// Station i becomes the one that had the id `old[i]`, or a new one if that is out of range.
    void renumber(const std::vector<StationId>& old);

    template <typename Archive>
    void serialize(Archive& archive)
    {
        if constexpr (Archive::is_saving::value) {
            prepareToSave();
        }
        archive(m_stations, m_silence.m_dataWatch, m_repeatShare, m_usualChange, m_reports);
        if (!isVersion1(archive)) {
            archive(m_silence.m_flaggedAndForgotten, m_neighbours);
        }
        if constexpr (Archive::is_loading::value) {
            finishLoading();
        }
    }

private:
    struct Station {
        Verdict verdict;
        QartodSeries series;
        PeerChecks peers;
        /// For each check, how many more passes are needed before it may alert again.
        std::array<std::uint8_t, checkCount> passesNeeded = {};
        /// The flag of each check's last alert. Until those passes have come, only a worse flag alerts.
        // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): it is set before it is read.
        std::array<Flag, checkCount> alerted = {};
        /// If it is false, no check needs more passes.
        bool mayNeedPasses = true;
        /// These two are the silence check's, and are here only while they are saved or loaded.
        bool savedFlagged = false;
        bool savedWasLive = false;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            const auto archiveEach = [&archive](auto& ofChecks) { // Version 1 lacks the last check.
                for (std::size_t which = 0; which < checkCount - (isVersion1(archive) ? 1 : 0); ++which) {
                    archive(ofChecks[which]);
                }
            };
            archive(SavedReading{verdict.median}, verdict.percentile);
            archiveEach(verdict.flags);
            archive(series, peers);
            archiveEach(passesNeeded);
            archiveEach(alerted);
            archive(savedFlagged);
            if (!isVersion1(archive)) {
                archive(savedWasLive);
            }
        }
    };

    Station& at(StationId id);
    void heedNeighbours(const NeighbourFinding& finding, Verdict& verdict) const;
    void raise(Station& station, std::string_view name, const Peers& peers, const Report& report,
               std::vector<Alert>& alerts);
    void clearFlagsThatAreOff(Verdict& verdict) const;
    void rankAll();
    void prepareToSave();
    void finishLoading();

    CheckSettings m_settings;
    bool m_someAreOff;
    std::vector<Station> m_stations;
    /// Means over the latest reports of all stations.
    double m_repeatShare = 0.5;
    double m_usualChange = 0;
    std::uint64_t m_reports = 0;
    /// These share no cache line with the rest, since other threads write to them.
    alignas(128) SilenceCheck m_silence;
    alignas(128) FleetRanks m_ranks;
    alignas(128) NeighbourCheck m_neighbours;
};

} // namespace tidemark
