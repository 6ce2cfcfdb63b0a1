#pragma once

#include "engine/recording/recording_format.h"
#include "engine/recording/storage/row_store.h"

namespace tidemark {

/// Thrown when what has been committed is no longer where it was written.
class LostFile : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Where a recording's rows are written: one file, or a store's segments. Its functions throw std::runtime_error.
/// Destroying it gives up what has not been committed.
class RowTarget {
public:
    virtual ~RowTarget() = default;

    /// A row replaces any earlier one with that table and key.
    virtual void put(RecordedTable table, std::uint64_t key, StoredBytes cells) = 0;
    /// Returns once the rows are on the disk, with the bytes that the target then takes.
    virtual std::uint64_t commit(const RowCounts& counts) = 0;
    /// Whether a commit may come after any row. If not, there are only those that are asked for.
    virtual bool commitsAnywhere() const = 0;
    /// Lets the disk start on what has been put, while more is being made.
    virtual void startWriting() = 0;
    /// Whether the next commit would make a small file over half as long again.
    virtual bool hasGrownByHalf() const { return false; }
    /// After a failure: why what has been committed is gone, or empty if it is not.
    virtual std::string whyLost() { return ""; }
};

} // namespace tidemark
