#pragma once

#include "engine/recording/storage/stored_row.h"

#include <memory>

namespace tidemark {

inline constexpr std::int64_t recordingApplicationId = 0x54644d6b; // "TdMk"
inline constexpr std::int64_t recordingVersion = 3;

/// What a recording holds. Each table's keys count from 0. Format 3 stores these numbers.
enum class RecordedTable : std::uint8_t {
    Settings = 1,
    Progress = 2,
    ChunkIndex = 3,
    Chunks = 4,
    Keyframes = 5,
    Timings = 6,
    Slowest = 7,
    Alerts = 8,
    AnalysisStates = 9,
    /// Only in formats 1 and 2.
    Stations = 10,
    /// These two are only in a store.
    Commits = 11,
    Notes = 12,
};

/// The rows of a recording, however its format stores them.
class RowStore {
public:
    virtual ~RowStore() = default;

    /// Whether the recording has format 1 or 2.
    virtual bool hasOldFormat() const = 0;
    /// Throws DatabaseError, of Kind::Damaged if the row is missing or cannot be mended.
    virtual void get(RecordedTable table, std::uint64_t key, const ReadRow& read) = 0;
    /// One more than the greatest key among the rows that the row of progress may not have counted, or 0.
    virtual std::uint64_t endOfLatestRows(RecordedTable table) = 0;
    /// Whether it has had to mend damage or to find a way round it.
    virtual bool hasMetDamage() const = 0;

    // A store drops its oldest rows.
    virtual bool isStore() const { return false; }
    virtual std::uint64_t firstKey(RecordedTable /*table*/) const { return 0; }
    virtual std::uint64_t droppedUpdates() const { return 0; }
};

/// Changes the file only to undo a commit that was cut off. Throws DatabaseError, and InputError if the file is not a
/// recording that this version can read.
std::unique_ptr<RowStore> openRowStore(const std::string& path);

} // namespace tidemark
