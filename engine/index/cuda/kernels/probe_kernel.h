#pragma once

#include "engine/index/cuda/cuda_handles.h"

namespace tidemark {

/// KeyAt turns a rank into the key there, and RankOf a key into the number of keys that are less.
enum class Probe { KeyAt, RankOf };

/// Replaces each probe with its answer. The probes may be in pinned host memory.
template <class Key>
void launchProbes(Probe kind, const Key* keys, std::uint32_t held, Key* probes, std::uint32_t count,
                  cudaStream_t stream);

template <class Key>
void launchSplitKeys(const Key* keys, std::uint32_t held, NumberOf<Key>* values, StationId* stations,
                     cudaStream_t stream);

} // namespace tidemark
