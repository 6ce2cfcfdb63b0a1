#pragma once

#include "pass_limits.h"
#include "timestamp.h"

#include <algorithm>

namespace tidemark {

/// A snapshot can only be taken between batches, so for a window they must be brief. A GPU's full batch is not, if the
/// host has much to do for each update, as it has for the checks of a large fleet.
class BatchPace {
public:
    /// Half a frame.
    static constexpr Duration round = std::chrono::milliseconds(16);

    /// The most updates for a batch, so that one from each source takes a round. It is whole passes, and
    /// at least one.
    std::size_t mostUpdates(std::size_t sources) const
    {
        const auto passes = static_cast<std::size_t>(round / m_perPass) / std::max<std::size_t>(sources, 1);
        return std::max<std::size_t>(passes, 1) * maxPassUpdates;
    }

    /// A small batch tells nothing, since its time is mostly fixed costs.
    void took(std::size_t updates, Duration time)
    {
        if (updates >= maxPassUpdates / 2) {
            m_perPass = std::max(time * maxPassUpdates / static_cast<Duration::rep>(updates), Duration(1));
        }
    }

private:
    Duration m_perPass = Duration::max();
};

} // namespace tidemark
