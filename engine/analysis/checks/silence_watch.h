#pragma once

#include "engine/core/batch.h"
#include "engine/core/time.h"

#include <vector>

namespace tidemark {

/// Finds the stations that have been silent for too long, by whichever clock it is given.
class SilenceWatch {
public:
    struct Silence {
        StationId station = 0;
        Time lastHeard;
        /// When it became too long.
        Time due;
    };

    /// Without a limit, a station's own is ten times its usual gap and twice its longest, but at least `shortest`.
    SilenceWatch(std::optional<Duration> limit, Duration shortest) : m_limit(limit), m_shortest(shortest) {}

    /// `leastGap` is for reports that come in bursts, closer together than they are made.
    void heard(StationId id, Time now, Duration leastGap = {});
    /// It has said goodbye, or is watched by another clock.
    void release(StationId id);
    /// The next station that is overdue at this time. Each silence is returned once.
    std::optional<Silence> nextOverdue(Time now);

    bool isSilent(StationId station) const { return station < m_stations.size() && m_stations[station].silent; }
    /// In seconds, over all stations; 0 until one has reported twice.
    double usualGap() const { return m_usualGap; }
    /// Station i becomes the one that had the id `old[i]`, or a new one if that is out of range.
    void renumber(const std::vector<StationId>& old);

    template <typename Archive>
    void fields(Archive& archive)
    {
        archive(m_stations, m_usualGap, m_gaps);
        requeue();
    }

private:
    struct Station {
        Time lastHeard;
        Time due = Time::max();
        /// The time under which it is in the queue, which is never after it is due.
        Time queued = Time::max();
        double usualGap = 0;
        double longestGap = 0;
        std::uint64_t gaps = 0;
        bool watched = false;
        bool silent = false;

        template <typename Archive>
        void fields(Archive& archive)
        {
            archive(lastHeard, due, usualGap, longestGap, gaps, watched, silent);
        }
    };

    void learn(Station& station, double gap);
    Time dueTime(const Station& station) const;
    void enqueue(StationId id);
    void requeue();

    std::optional<Duration> m_limit;
    Duration m_shortest;
    std::vector<Station> m_stations;
    double m_usualGap = 0;
    std::uint64_t m_gaps = 0;
    /// A heap, earliest first. An entry is not moved when its station reports, only once it comes to the top.
    std::vector<std::pair<Time, StationId>> m_queue;
};

} // namespace tidemark
