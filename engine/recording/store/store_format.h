#pragma once

#include "engine/recording/recording_format.h"
#include "engine/recording/storage/cell_codec.h"

// A store is one recording whose rows are spread over a folder of segments. Each segment begins with the whole state,
// so the oldest can be dropped. docs/recording-format.md has the details.

namespace tidemark {

/// A point of the recording at which it is known how far each source has been read. Rows after the last do not count.
struct StoreCommit {
    RowCounts counts;
    /// How many rows of notes there have been.
    std::uint64_t notes = 0;
    /// By this machine's clock, and in the running time of the timings.
    Time written = {};
    double seconds = 0;
    TimelineEnd timeline = {};
    /// The engine's own bytes.
    std::string bookmarks = {};
};

void encodeCommit(const StoreCommit& commit, CellEncoder& cells);
StoreCommit decodeCommit(StoredRow row);

/// A segment's first row repeats the commit that it goes on from, under this key.
inline constexpr std::uint64_t originKey = 0;

/// Where a row begins: in the log, and in the file the block that has that place.
struct RowPlace {
    std::uint64_t id = 0;
    std::uint64_t start = 0;
    std::uint64_t fileOffset = 0;
};

struct SegmentInfo {
    std::uint64_t number = 0;
    std::uint64_t bytes = 0;
    /// The store's age at its start. Empty if it cannot be read.
    std::optional<Duration> age = std::nullopt;
};

} // namespace tidemark
