#pragma once

#include "engine/core/analysis_state.h"
#include "engine/core/series/channel_name.h"

namespace tidemark {

/// The analysis states of the channels other than 0. They are one part of channel 0's state.
using ChannelStates = std::vector<std::pair<ChannelName, AnalysisState>>;

void addChannelStates(const ChannelStates& states, const std::string& key, AnalysisState& to);
/// There are none if it has no such part. Throws DamagedState.
ChannelStates findChannelStates(const AnalysisState& saved);

} // namespace tidemark
