#pragma once

#include "engine/core/station_names.h"
#include "engine/sources/update_stream.h"

#include <unordered_set>

namespace tidemark {

/// Finds the updates of a polled document that no earlier version of it had.
///
/// An update is new if it is later than its station's last update, is an additional one at that same time, or is that
/// last update with other readings. In a document without times, all of a station's updates are new, unless they begin
/// with all of those in the previous version; then only the rest are.
class NewRows {
public:
    using Take = std::function<void(const Row&)>;

    /// Passes the new updates to `take` in time order. The document must be open.
    void read(UpdateStream& document, bool timed, const Take& take);

private:
    struct Seen {
        Time last = Time::min();
        /// The number of the station's updates at `last` or, without times, in the whole document.
        std::size_t count = 0;
        std::size_t hash = 0;

        bool operator==(const Seen&) const = default;
    };
    using Visit = std::function<void(const Row& row, Seen& before, Seen& now)>;

    /// Visits every update of the document, and returns each station's final `now`.
    std::vector<Seen> walk(UpdateStream& document, const Visit& visit);
    void readTimed(UpdateStream& document, const Take& take);
    void readUntimed(UpdateStream& document, const Take& take);

    StationNames m_names;
    std::vector<Seen> m_seen;
    /// Hashes of the previous version's updates that are stamped too far ahead. Each is passed on, and dropped, once.
    std::unordered_set<std::size_t> m_ahead;
};

} // namespace tidemark
