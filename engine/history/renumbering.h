#pragma once

#include "engine/core/batch.h"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

namespace tidemark {

/// A station's id after a renumbering in which station i is the one that had `oldIds[i]`; nothing if it was forgotten.
inline std::optional<StationId> newIdOf(StationId old, std::span<const StationId> oldIds)
{
    const auto found = std::ranges::lower_bound(oldIds, old);
    return found != oldIds.end() && *found == old ? std::optional(static_cast<StationId>(found - oldIds.begin()))
                                                  : std::nullopt;
}

/// Removes the items at these places, which are in rising order.
template <class Item>
void erasePlaces(std::vector<Item>& items, std::span<const StationId> places)
{
    if (places.empty()) {
        return;
    }
    std::size_t kept = places.front();
    for (std::size_t i = kept; i < items.size(); ++i) {
        if (!places.empty() && places.front() == i) {
            places = places.subspan(1);
        } else {
            items[kept++] = std::move(items[i]);
        }
    }
    items.resize(kept);
}

} // namespace tidemark
