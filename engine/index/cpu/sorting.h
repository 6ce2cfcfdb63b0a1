#pragma once

#include "engine/index/cpu/run.h"

namespace tidemark {

/// All these functions may be called on any number of threads at once.
void sortAscending(std::span<std::uint32_t> values);
void sortAscending(std::span<EntryKey> keys);

/// Keys of equal value must already be in order among themselves. `scratch` must have room for all the keys.
void sortByValue(std::span<EntryKey> keys, EntryKey* scratch);

void mergeKeys(std::span<const EntryKey> a, std::span<const EntryKey> b, EntryKey* out);

} // namespace tidemark
