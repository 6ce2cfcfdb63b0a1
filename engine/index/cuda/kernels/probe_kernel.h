#pragma once

#include "engine/index/cuda/cuda_handles.h"

namespace tidemark {

/// KeyAt turns a rank into the key there, and RankOf a key into the number of keys that are less.
enum class Probe { KeyAt, RankOf };

/// Replaces each probe with its answer. The probes may be in pinned host memory.
void launchProbes(Probe kind, const EntryKey* keys, std::uint32_t held, std::uint64_t* probes, std::uint32_t count,
                  cudaStream_t stream);

void launchSplitKeys(const EntryKey* keys, std::uint32_t held, float* values, StationId* stations, cudaStream_t stream);

} // namespace tidemark
