#pragma once

#include "engine/sources/update_stream.h"

#include <QHash>
#include <QSet>

namespace tidemark {

/// A map from hashes that keeps what has been used lately. It holds two generations, and drops the older as a whole.
template <class Value>
class RecentEntries {
public:
    bool contains(std::size_t key) const { return m_young.contains(key) || m_old.contains(key); }

    /// The reference is valid until the next call.
    Value& use(std::size_t key)
    {
        const auto known = m_young.find(key);
        return known != m_young.end() ? *known : *m_young.insert(key, m_old.value(key));
    }

    /// Starts a new generation if the young one has more than `most` entries.
    void age(qsizetype most)
    {
        if (m_young.size() > most) {
            m_old = std::exchange(m_young, {});
        }
    }

private:
    QHash<std::size_t, Value> m_young;
    QHash<std::size_t, Value> m_old;
};

/// Finds the updates of a polled document that no earlier version of it had.
///
/// An update is new if it is later than its station's last update, is an additional one at that same time, or is that
/// last update with other readings. An earlier one that appears for the first time is passed on if it may come from a
/// clock that has stepped back, for the engine to judge. If it only fills in the past, it is late.
///
/// In a document without times, all of a station's updates are new, unless they begin with all of those in the previous
/// version; then only the rest are.
///
/// Each variable of a station is judged by itself.
class NewRows {
public:
    using Take = std::function<void(const Row&)>;

    /// Passes the new updates to `take` in time order, and returns how many others are late. The document must be open.
    /// `now` is this machine's time.
    std::uint64_t read(UpdateStream& document, bool timed, Time now, const Take& take);

private:
    /// Tells an update from the station's others.
    struct Mark {
        Time time = Time::min();
        /// Its number among the station's updates at that time or, without times, in the whole document.
        std::size_t number = 0;
        std::size_t readings = 0;

        bool operator==(const Mark&) const = default;
    };

    struct Station {
        Mark last;
        /// When `last` was first seen.
        Time lastSeen;
        int earlierInARow = 0;
    };

    /// An update as it is met in the document. The keys are hashes.
    struct Found {
        Row row;
        Mark mark;
        std::size_t station = 0;
        /// Its station, time and number.
        std::size_t place = 0;
        /// Its place and readings.
        std::size_t content = 0;
    };

    /// What one version of the document has of a station, up to its last update.
    struct Past {
        bool hasLast = false;
        /// Of the earlier updates, the latest that has been seen before and the latest at a new place.
        Time latestSeen = Time::min();
        Time latestAdded = Time::min();
    };

    enum class Verdict { Seen, Late, Earlier, New };

    static void walk(UpdateStream& document, const std::function<void(const Found&)>& visit);
    QHash<std::size_t, Past> surveyPast(UpdateStream& document);
    Verdict judge(const Found& found, const Station& station, const Past& past) const;
    std::uint64_t readTimed(UpdateStream& document, Time now, const Take& take);
    void readUntimed(UpdateStream& document, const Take& take);

    RecentEntries<Station> m_stations;
    /// It outlasts the previous version, because a cache or a mirror may serve an older one again.
    RecentEntries<bool> m_contents;
    /// The places of the previous version's updates.
    QSet<std::size_t> m_places;
    /// Those of them that are stamped too far ahead are here instead. Each is passed on, and dropped, once.
    QSet<std::size_t> m_ahead;
    /// Without times: the number and the hash of each station's updates in the previous version.
    QHash<std::size_t, Mark> m_untimed;
};

} // namespace tidemark
