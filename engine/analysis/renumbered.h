#pragma once

#include "engine/core/batch.h"

#include <algorithm>
#include <vector>

namespace tidemark {

/// Station i of the result is the one that had the id `old[i]`, or a new one if that is out of range.
template <class Station>
std::vector<Station> renumbered(std::vector<Station> before, const std::vector<StationId>& old)
{
    std::vector<Station> stations(old.size());
    for (std::size_t id = 0; id < old.size(); ++id) {
        if (old[id] < before.size()) {
            stations[id] = std::move(before[old[id]]);
        }
    }
    return stations;
}

/// The new id of each old one, for stations that refer to each other.
class NewIds {
public:
    /// `old` is as for renumbered().
    explicit NewIds(const std::vector<StationId>& old)
    {
        for (StationId id = 0; id < old.size(); ++id) {
            if (old[id] != noStation) {
                m_ids.resize(std::max<std::size_t>(m_ids.size(), old[id] + 1), noStation);
                m_ids[old[id]] = id;
            }
        }
    }

    /// It is noStation for a station that has gone.
    StationId of(StationId oldId) const { return oldId < m_ids.size() ? m_ids[oldId] : noStation; }

private:
    std::vector<StationId> m_ids;
};

} // namespace tidemark
