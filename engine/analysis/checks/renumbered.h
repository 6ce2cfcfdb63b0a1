#pragma once

#include "engine/core/batch.h"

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

} // namespace tidemark
