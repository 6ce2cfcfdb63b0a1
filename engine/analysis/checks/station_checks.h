#pragma once

#include "engine/analysis/checks/peer_checks.h"
#include "engine/analysis/checks/qartod.h"
#include "engine/analysis/checks/silence_watch.h"
#include "engine/core/alert.h"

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
                                          Flag::NotEvaluated};

    Flag& operator[](Check check) { return flags[static_cast<std::size_t>(check)]; }
    Flag operator[](Check check) const { return flags[static_cast<std::size_t>(check)]; }
    /// Returns one bit for each check that flags the station.
    std::uint32_t raised() const;
};

/// How an update has reached the checks.
struct Reception {
    /// By a ListeningClock. It is given for an update from a live source, whose station's silence goes by that clock.
    std::optional<Time> heardAt;
    /// The data's clock. It is given for an update that is live or was recorded live, whose own time may be wrong.
    std::optional<Time> dataClock = std::nullopt;
    /// The update gets its flags, but raises no alert.
    bool catchingUp = false;
};

/// Runs every check on every update, and makes an alert when a station's flag goes up.
///
/// Every change of a station's median goes to rank() first, and then to update(), withdraw(), set() or forget(). The
/// ranks need nothing else, so one thread may run ahead with rank() while another follows with those and the silences.
class StationChecks {
public:
    explicit StationChecks(const CheckSettings& settings);

    /// The median is NaN if the station holds no readings.
    Standing rank(StationId id, double median) { return m_ranks.set(id, median); }
    const Verdict& update(StationId id, std::string_view name, const Report& report, const Standing& standing,
                          const Reception& reception, std::vector<Alert>& alerts);
    /// Call it a few updates ahead, so that the state of a station in a large fleet is in the cache by then.
    void prefetch(StationId id) const;
    /// Handles an empty update. The station has left on purpose, so its silence is no fault.
    const Verdict& withdraw(StationId id);
    /// Sets the median of a station whose readings have changed without an update: they expired (NaN) or were loaded.
    void set(StationId id, double median);
    /// A live station has sent an update that was not applied. `now` is by a ListeningClock.
    void noteHeard(StationId id, Time now);
    void forget(StationId id);
    /// Call it when the data's clock has leapt without time passing.
    void restartDataClock(Time now) { m_dataSilence.restartAt(now); }
    /// A recording that has the silences of its live stations as alerts gives them itself.
    void setSilencesAreRecorded(bool recorded) { m_silencesAreRecorded = recorded; }

    /// For an alert that a recording gives.
    void countAsFlagged(StationId id) { countAsFlagged(at(id)); }

    /// If this is false, nextSilence() has nothing to return by either clock.
    bool mayHaveSilence(Time dataClock, std::optional<Time> wallClock) const
    {
        return m_dataSilence.mayBeOverdue(dataClock) || (wallClock && m_wallSilence.mayBeOverdue(*wallClock));
    }
    /// The next station that is overdue by the data's clock, or by the wall clock.
    std::optional<SilenceWatch::Silence> nextSilence(Time now, bool byWallClock);
    Alert alertOf(const SilenceWatch::Silence& silence, std::string_view name, bool byWallClock) const;
    /// Whether the checks raise this recorded alert themselves when they are given the same updates.
    bool wouldRaise(const Alert& alert) const;

    /// The station's latest verdict, with its percentile and its silence brought up to date.
    Verdict current(StationId id) const;
    /// Like current(), but it leaves the percentile as it was, which saves a search.
    Verdict flagsOf(StationId id) const;
    /// How many stations have had an alert.
    std::uint32_t flagged() const { return m_flagged; }
    /// How many stations have a flag raised, or are silent.
    std::uint32_t flaggedNow() const { return m_flaggedNow; }
    const CheckSettings& settings() const { return m_settings; }
    /// The usual time between a station's reports, in data time, over all stations.
    Duration usualGap() const;
    /// Station i becomes the one that had the id `old[i]`, or a new one if that is out of range.
    void renumber(const std::vector<StationId>& old);

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_stations, m_dataSilence, m_repeatShare, m_usualChange, m_reports);
        if (!isVersion1(archive)) {
            archive(m_flaggedAndForgotten);
        }
        if constexpr (Archive::is_loading::value) {
            recount();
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
        bool flagged = false;
        bool flaggedNow = false;
        /// Its last update came from a live source, in this run or in the recorded one.
        bool wasLive = false;
        bool live = false;
        /// How many reports in a row have come as far apart as their times, up to the number that settles it.
        std::uint8_t reportsInRealTime = 0;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(SavedReading{verdict.median}, verdict.percentile, verdict.flags, series, peers, passesNeeded,
                    alerted, flagged);
            if (!isVersion1(archive)) {
                archive(wasLive);
            }
        }
    };

    Station& at(StationId id);
    void hearLive(StationId id, Station& station, Time heardAt, Duration dataGap, Duration interval);
    void raise(Station& station, std::string_view name, const Standing& standing, const Report& report,
               std::vector<Alert>& alerts);
    void clearFlagsThatAreOff(Verdict& verdict) const;
    void countAsFlagged(Station& station);
    void countFlags(StationId id);
    void recount();

    CheckSettings m_settings;
    bool m_someAreOff;
    std::vector<Station> m_stations;
    /// This watch hears live stations too, so that a replay reaches the same state, but their silences are ignored.
    SilenceWatch m_dataSilence;
    SilenceWatch m_wallSilence;
    /// Means over the latest reports of all stations.
    double m_repeatShare = 0.5;
    double m_usualChange = 0;
    std::uint64_t m_reports = 0;
    std::uint32_t m_flagged = 0;
    std::uint32_t m_flaggedAndForgotten = 0;
    std::uint32_t m_flaggedNow = 0;
    bool m_silencesAreRecorded = false;
    /// It shares no cache line with the rest, which another thread writes to.
    alignas(128) FleetRanks m_ranks;
};

} // namespace tidemark
