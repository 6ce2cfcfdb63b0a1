#pragma once

#include "engine/index/cuda/kernels/batch_kernels.h"
#include "engine/index/pass_plan.h"
#include "engine/index/sorted_array.h"

#include <array>
#include <vector>

namespace tidemark {

/// Corrects the plan of a pass in which windows slide. A slide ends no life but those of the readings that it drops, so
/// a station's other readings live until an update replaces them all.
template <class Key>
class SlidePlan {
public:
    /// Changes the deaths in `planned`, and returns those of the dropped readings. They are valid until the next call.
    std::span<const EarlyDeath<Key>> plan(const IndexWork& pass, std::span<const PassPlan::Lifetime> lifetimes,
                                          PassUpdate* planned);

private:
    void noteDropped(const WindowView& slide, StationId station, std::uint32_t tag);

    /// For each slide, the tag of the last update that replaced its station's readings, or 0.
    std::array<std::uint16_t, maxPassUpdates> m_replacedAt{};
    std::vector<NumberOf<Key>> m_readings;
    /// The dropped readings, tagged with the slide that drops them.
    std::vector<Key> m_dropped;
    std::vector<EarlyDeath<Key>> m_deaths;
};

} // namespace tidemark
