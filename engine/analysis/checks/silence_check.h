#pragma once

#include "engine/analysis/checks/check_settings.h"
#include "engine/analysis/checks/live_clocks.h"
#include "engine/analysis/checks/silence_watch.h"
#include "engine/core/alert.h"

#include <functional>

namespace tidemark {

/// How an update has reached the checks.
struct Reception {
    /// It is given for an update from a live source, whose station's silence goes by the LiveClocks.
    std::optional<Arrival> arrival;
    /// The data's clock. It is given for an update that is live or was recorded live, whose own time may be wrong.
    std::optional<Time> dataClock = std::nullopt;
};

/// What the checks of the readings have made of an update.
struct CheckedUpdate {
    /// The time since the station's last report, by its own clock. It is zero if reports are missing in between.
    Duration interval{};
    bool hasRaisedFlag = false;
    bool hasAlerted = false;
};

/// The `silent` check. It follows the other checks, so it also counts the stations that any of them has flagged.
class SilenceCheck {
public:
    struct Station {
        double lastMedian = 0;
        /// One of the other checks has a flag raised.
        bool hasRaisedFlag = false;
        /// It has had an alert.
        bool flagged = false;
        bool flaggedNow = false;
        /// Its last update came from a live source, in this run or in the recorded one.
        bool wasLive = false;
        bool live = false;
        /// How many reports in a row have come as far apart as their times, up to the number that settles it.
        std::uint8_t reportsInRealTime = 0;
        /// Where its silence counts from. It is moved on by those waits of its source that have been excused.
        Arrival latest = {};
    };

    /// How long a source had waited by the time that is being judged. See LiveClocks::waitedBy().
    using WaitedBy = std::function<Duration(SourceId)>;

    explicit SilenceCheck(const CheckSettings& settings);

    void hear(StationId id, Time time, double median, const Reception& reception, const CheckedUpdate& checked);
    /// Call it a few updates ahead, so that the state of a station in a large fleet is in the cache by then.
    void prefetch(StationId id) const;
    /// See SilenceWatch::setOwnLimit().
    void setOwnLimit(StationId id, Duration limit)
    {
        m_dataWatch.setOwnLimit(id, limit);
        m_wallWatch.setOwnLimit(id, limit);
    }
    /// Handles an empty update. The station has left on purpose, so its silence is no fault.
    void withdraw(StationId id);
    void forget(StationId id);
    /// A live station has sent an update that was not applied. It still belongs to the source that it had.
    void noteHeard(StationId id, const LiveClocks& clocks, Instant arrived);
    /// A station that was live in an earlier run is expected again from this arrival on.
    void expectAgain(StationId id, const Arrival& from, bool wasSilent);
    /// Call it when the data's clock has leapt without time passing.
    void restartDataClock(Time now) { m_dataWatch.restartAt(now); }
    /// A recording that has the silences of its live stations as alerts gives them itself.
    void setSilencesAreRecorded(bool recorded) { m_silencesAreRecorded = recorded; }
    /// Call it for each silence that has an alert, also one that a recording gives.
    void countAsFlagged(StationId id) { countAsFlagged(at(id)); }

    /// If this is false, nextSilence() has nothing to return by either clock.
    bool mayHaveSilence(Time dataClock, Time wallClock) const
    {
        return m_dataWatch.mayBeOverdue(dataClock) || m_wallWatch.mayBeOverdue(wallClock);
    }
    /// The next station that is overdue by the data's clock, or by the wall clock. Only the latter needs `waitedBy`.
    std::optional<SilenceWatch::Silence> nextSilence(Time now, bool byWallClock, const WaitedBy& waitedBy = {});
    Alert alertOf(const SilenceWatch::Silence& silence, std::string_view name, bool byWallClock) const;

    bool isSilent(StationId id) const;
    bool hasHadAlert(StationId id) const { return id < m_stations.size() && m_stations[id].flagged; }
    /// How many stations have had an alert.
    std::uint32_t flagged() const { return m_flagged; }
    /// How many stations have a flag raised, or are silent.
    std::uint32_t flaggedNow() const { return m_flaggedNow; }
    /// The usual time between a station's reports, in data time, over all stations.
    Duration usualGap() const;

private:
    /// It renumbers and saves this state together with its own.
    friend class StationChecks;

    Station& at(StationId id);
    bool takeIfLatest(StationId id, Station& station, const Arrival& arrival);
    bool excuse(const SilenceWatch::Silence& silence, Station& station, const WaitedBy& waitedBy);
    void hearLive(StationId id, Station& station, Time heardAt, Duration dataGap, Duration interval);
    void countAsFlagged(Station& station);
    void setFlaggedNow(Station& station, bool flaggedNow);
    void renumber(const std::vector<StationId>& old);
    void recount();

    bool m_isOn;
    /// As in Alert::limits.
    std::string m_givenLimit;
    std::vector<Station> m_stations;
    /// This watch hears live stations too, so that a replay reaches the same state, but their silences are ignored.
    SilenceWatch m_dataWatch;
    SilenceWatch m_wallWatch;
    std::uint32_t m_flagged = 0;
    std::uint32_t m_flaggedAndForgotten = 0;
    std::uint32_t m_flaggedNow = 0;
    bool m_silencesAreRecorded = false;
};

} // namespace tidemark
