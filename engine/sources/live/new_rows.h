#pragma once

#include "engine/core/station_names.h"
#include "engine/sources/update_stream.h"

#include <unordered_set>

namespace tidemark {

/// Tells which updates of a document that is fetched over and over have not been in an earlier version.
///
/// An update is new if it is later than its station's last, is one more at that same time, or is that last one
/// with other readings. Without times, a station's updates are new except for those that repeat, from the first on, all
/// that it had the time before.
class NewRows {
public:
    using Take = std::function<void(const Row&)>;

    /// The document is open. Passes the new updates on in time order.
    void read(UpdateStream& document, bool timed, const Take& take);

private:
    struct Seen {
        Time last = Time::min();
        /// Its updates at that time or, without times, in the whole document.
        std::size_t count = 0;
        std::size_t hash = 0;

        bool operator==(const Seen&) const = default;
    };
    using Visit = std::function<void(const Row& row, Seen& before, Seen& now)>;

    /// Returns what it has seen now of each of the fleet's stations.
    std::vector<Seen> walk(UpdateStream& document, const Visit& visit);
    void readTimed(UpdateStream& document, const Take& take);
    void readUntimed(UpdateStream& document, const Take& take);

    StationNames m_names;
    std::vector<Seen> m_seen;
    /// Hashes of the last version's updates from the future, which have been passed on to be counted once.
    std::unordered_set<std::size_t> m_ahead;
};

} // namespace tidemark
