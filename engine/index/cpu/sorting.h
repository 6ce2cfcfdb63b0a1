#pragma once

#include "engine/index/cpu/run.h"

namespace tidemark {

/// These may be called on any number of threads at once.
void sortAscending(std::span<std::uint32_t> values);
void sortAscending(std::span<EntryKey> keys);

/// Sorts keys among which those of equal value are in order already. `scratch` has room for as many.
void sortByValue(std::span<EntryKey> keys, EntryKey* scratch);

void mergeKeys(std::span<const EntryKey> a, std::span<const EntryKey> b, EntryKey* out);

} // namespace tidemark
