#pragma once

#include "engine/recording/storage/log_rows.h"
#include "engine/recording/store/store_format.h"

namespace tidemark {

/// Reads a segment's rows: through its index if it has one, and otherwise, or after damage, through a scan.
class SegmentReader {
public:
    /// It reads through a handle of its own. Throws DatabaseError.
    explicit SegmentReader(std::FILE* file);

    /// As in RowStore.
    void get(RecordedTable table, std::uint64_t key, const ReadRow& read);
    /// These two return nothing if it is lost.
    std::optional<StoreCommit> origin();
    std::optional<StoreCommit> lastCommit();
    bool hasMetDamage() const { return m_hasMetDamage; }

private:
    std::optional<BlockHeader> readBlock(std::uint64_t fileOffset);
    bool readRow(const RowPlace& place);
    const std::vector<RowPlace>& index();
    std::vector<RowPlace> readIndex();
    LogRows& scan();
    std::optional<StoreCommit> commit(std::uint64_t key);

    OpenFile m_file;
    int m_descriptor;
    /// By id. It is empty if the segment has none.
    std::optional<std::vector<RowPlace>> m_index;
    /// It takes over the file.
    std::optional<LogRows> m_scan;
    bool m_hasMetDamage = false;
    std::vector<std::byte> m_block;
    std::vector<std::byte> m_bytes;
    CellDecoder m_decoder;
};

} // namespace tidemark
