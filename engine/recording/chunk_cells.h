#pragma once

#include "engine/recording/recording_format.h"
#include "engine/recording/storage/cell_codec.h"

namespace tidemark {

inline std::int64_t toStored(Time time)
{
    return time.time_since_epoch().count();
}

/// A list of outputs is one cell. Taking it throws DatabaseError.
void addOutputNames(const std::vector<std::string>& names, CellEncoder& cells);
std::vector<std::string> takeOutputNames(StoredRow& row);

void encodeChunk(const Chunk& chunk, Packing ofReadings, CellEncoder& cells);
/// Throws DatabaseError. The caller checks that the steps fit the readings and the names.
void decodeChunk(StoredRow row, Chunk& chunk);
/// The same for formats 1 and 2.
void decodeOldChunk(StoredRow row, Chunk& chunk);

} // namespace tidemark
