#pragma once

#include "engine/core/batch.h"

#include <utility>

namespace tidemark {

/// Moves what is kept for each station to its new id, and drops the rest. `oldIds` is the result of Fleet::renumber().
/// The container may end before the last station.
void closeGaps(auto& byId, std::span<const StationId> oldIds)
{
    std::size_t kept = 0;
    for (; kept < oldIds.size() && oldIds[kept] < byId.size(); ++kept) {
        std::swap(byId[kept], byId[oldIds[kept]]);
    }
    byId.resize(kept);
}

} // namespace tidemark
