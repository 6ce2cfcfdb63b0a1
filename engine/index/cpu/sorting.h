#pragma once

#include "engine/index/cpu/run.h"

namespace tidemark {

/// All these functions may be called on any number of threads at once.
void sortAscending(std::span<std::uint32_t> values);
void sortAscending(std::span<std::uint64_t> values);
void sortAscending(std::span<WideKey> keys);

/// Keys of equal value must already be in order among themselves. `scratch` must have room for all the keys.
template <class Key>
void sortByValue(std::span<Key> keys, Key* scratch);

template <class Key>
void mergeKeys(std::span<const Key> a, std::span<const Key> b, Key* out);

} // namespace tidemark
