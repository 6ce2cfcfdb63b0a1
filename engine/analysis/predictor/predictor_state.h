#pragma once

#include "engine/fleet/fleet.h"

namespace tidemark {

/// All that a predictor's next outputs depend on, apart from its code, its settings and the fleet's readings.
struct PredictorState {
    FleetShape fleet;
    /// How far its schedule has got.
    std::uint64_t updates = 0;
    std::optional<std::int64_t> lastInterval;
    /// See PredictorKernel::state().
    std::string members;

    bool operator==(const PredictorState&) const = default;
};

/// Adds it as one more part.
void addPredictorState(const PredictorState& state, const std::string& key, AnalysisState& to);
/// Returns nothing if there is no part with this key. Throws std::runtime_error if it is damaged, or has more
/// than `mostBytes` of members.
std::optional<PredictorState> findPredictorState(const AnalysisState& saved, const std::string& key,
                                                 std::size_t mostBytes);

} // namespace tidemark
