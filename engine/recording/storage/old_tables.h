#pragma once

#include "engine/recording/storage/database.h"
#include "engine/recording/storage/row_store.h"

namespace tidemark {

/// The rows of formats 1 and 2, which lie in SQL tables of their own.
class OldTables final : public RowStore {
public:
    explicit OldTables(Database database) : m_database(std::move(database)) {}

    bool hasOldFormat() const override { return true; }
    void get(RecordedTable table, std::uint64_t key, const ReadRow& read) override;
    std::uint64_t endOfLatestRows(RecordedTable table) override;
    bool hasMetDamage() const override { return m_database.hasMended(); }

private:
    Database m_database;
};

} // namespace tidemark
