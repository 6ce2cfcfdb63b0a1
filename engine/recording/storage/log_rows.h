#pragma once

#include "engine/recording/storage/cell_codec.h"
#include "engine/recording/storage/log_reader.h"

namespace tidemark {

/// The rows of format 3. It finds them through the index, and by walking the log where the index does not serve.
class LogRows final : public RowStore {
public:
    explicit LogRows(LogReader log);

    bool hasOldFormat() const override { return false; }
    void get(RecordedTable table, std::uint64_t key, const ReadRow& read) override;
    std::uint64_t endOfLatestRows(RecordedTable table) override;
    bool hasMetDamage() const override { return m_log.hasMetDamage(); }
    /// Whether the log has no gap from the table's row before this one up to this one.
    bool isWholeUpTo(RecordedTable table, std::uint64_t key);

private:
    std::optional<RowHeader> headerAt(std::uint64_t start);
    void walkFrom(std::uint64_t start);
    std::optional<std::uint64_t> startOf(std::uint64_t rowId);

    LogReader m_log;
    /// Where each row that a walk has passed begins, by its id.
    std::map<std::uint64_t, std::uint64_t> m_walked;
    bool m_walkedAll = false;
    std::vector<std::byte> m_bytes;
    CellDecoder m_decoder;
};

} // namespace tidemark
