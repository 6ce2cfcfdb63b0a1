#pragma once

#include "engine/index/pass_limits.h"

#include <hwy/contrib/sort/vqsort.h>

#include <cstdint>
#include <span>
#include <vector>

namespace tidemark {

/// Works out how long the readings of one batch pass live, which is the same for every backend.
///
/// The pass's updates are numbered from 0. A reading lives from the update that brings it until, not including, the
/// next update of its station. Readings already in the index live until their station's first update.
class PassPlan {
public:
    struct Lifetime {
        /// The update's number, which is also its readings' birth.
        std::uint16_t update = 0;
        /// The next update of its station, or the number of updates if there is none.
        std::uint16_t death = 0;
        bool firstOfStation = false;
    };

    /// How many of these updates the next pass takes, which is at least one. `mostReadings` is at least
    /// maxUpdateReadings.
    static std::size_t lengthOfPass(std::span<const UpdateHeader> updates,
                                    std::uint32_t mostReadings = maxPassReadings);

    /// Returns the lifetimes, ordered by station and then by update. They are valid until the next call.
    std::span<const Lifetime> plan(std::span<const UpdateHeader> updates);

private:
    hwy::Sorter m_sort;
    std::vector<std::uint32_t> m_order;
    std::vector<Lifetime> m_lifetimes;
};

} // namespace tidemark
