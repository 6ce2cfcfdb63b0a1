#pragma once

#include "engine/core/batch.h"
#include "engine/core/gap_estimator.h"
#include "engine/core/time.h"

#include <vector>

namespace tidemark {

/// Finds the stations that have been silent for too long, by whichever clock it is given.
class SilenceWatch {
public:
    struct Silence {
        StationId station = 0;
        Time lastHeard;
        /// When the silence became too long.
        Time due;
    };

    /// Without a limit, each station's is learnt: at least ten times its usual gap, twice its longest, and `shortest`.
    SilenceWatch(std::optional<Duration> limit, Duration shortest) : m_limit(limit), m_shortest(shortest) {}

    /// A gap counts as at least `leastGap`, since reports may arrive in bursts, closer together than they were made.
    /// Returns the time since the station was last heard, or zero.
    Duration heard(StationId id, Time now, Duration leastGap = {});
    /// Gives the station a limit of its own from when it is next heard. Zero takes that away. It is not saved.
    void setOwnLimit(StationId id, Duration limit);
    /// The station's silence counts from now, but no gap is learnt.
    void postpone(StationId id, Time now);
    /// The station could not be heard for this long, so that is no part of its next gap.
    void leaveOut(StationId id, Duration length)
    {
        if (id < m_stations.size()) {
            m_stations[id].lastHeard += length;
        }
    }
    /// Takes back the silence that nextOverdue() has just returned, since the station could not be heard for this long.
    void putOff(const Silence& silence, Duration length);
    /// Call it when the clock has leapt without time passing. All stations count as heard now.
    void restartAt(Time now);
    /// Watches the station with the gaps that another watch has learnt, as if it were heard at `from`.
    void takeOver(StationId id, const SilenceWatch& other, Time from, bool isSilent);
    /// Stops watching a station that has sent an empty update, or that is now watched by the other clock.
    void release(StationId id);
    /// If this is false, nextOverdue() has nothing to return.
    bool mayBeOverdue(Time now) const { return !m_queue.empty() && m_queue.front().first < now; }
    /// The next station that is overdue at this time. Each silence is returned once.
    std::optional<Silence> nextOverdue(Time now);

    void prefetch(StationId id) const
    {
        if (id < m_stations.size()) {
            __builtin_prefetch(&m_stations[id].lastHeard);
            __builtin_prefetch(&m_stations[id].postponed);
        }
    }
    bool isSilent(StationId station) const { return station < m_stations.size() && m_stations[station].silent; }
    Time lastHeard(StationId station) const { return m_stations[station].lastHeard; }
    /// In seconds, over all stations; 0 until one has reported twice.
    double usualGap() const { return m_fleetGaps.seconds; }
    /// Station i becomes the one that had the id `old[i]`, or a new one if that is out of range.
    void renumber(const std::vector<StationId>& old);

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_stations, m_fleetGaps.seconds, m_fleetGaps.count);
        if constexpr (Archive::is_loading::value) {
            requeue();
        }
    }

private:
    /// Stations with neighbouring ids share an entry of the queue, since a look at them all costs less than a move in
    /// it.
    static constexpr std::uint32_t groupSize = 16;

    struct Station {
        Time lastHeard;
        Time due = Time::max();
        GapEstimator gaps;
        double longestGap = 0;
        bool watched = false;
        bool silent = false;
        /// Only the watch by the wall clock sets it, and that is never saved.
        bool postponed = false;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(lastHeard, due, gaps.seconds, longestGap, gaps.count, watched, silent);
        }
    };

    void learn(Station& station, double gap);
    Time dueTime(const Station& station, Time from) const;
    void enqueue(std::uint32_t group, Time due);
    void requeue();

    std::optional<Duration> m_limit;
    Duration m_shortest;
    std::vector<Station> m_stations;
    /// By id. It may end before the last station.
    std::vector<Duration> m_ownLimits;
    GapEstimator m_fleetGaps;
    /// A heap of groups, earliest first. An entry is not moved when a station reports, only once it comes to the top.
    std::vector<std::pair<Time, std::uint32_t>> m_queue;
    /// The time of each group's entry, which is never after one of its stations is due. Its other entries are stale.
    std::vector<Time> m_queued;
};

} // namespace tidemark
