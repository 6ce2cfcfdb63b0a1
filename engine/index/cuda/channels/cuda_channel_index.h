#pragma once

#include "engine/index/backend.h"

namespace tidemark {

/// An index on the current card, in which one pass serves all channels of a batch. They all have one width.
std::unique_ptr<ChannelIndex> createCudaChannelIndex(const Quantiles& quantiles, const BackendTuning& tuning);

} // namespace tidemark
