#pragma once

#include "engine/recording/storage/database.h"
#include "engine/recording/storage/row_store.h"

namespace tidemark {

/// The rows of formats 1 and 2, which lie in SQL tables of their own.
class OldTables final : public RowStore {
public:
    explicit OldTables(Database database, bool hasNewFirstPage = false)
        : m_database(std::move(database)), m_hasNewFirstPage(hasNewFirstPage)
    {
    }

    bool hasOldFormat() const override { return true; }
    void get(RecordedTable table, std::uint64_t key, const ReadRow& read) override;
    std::uint64_t endOfLatestRows(RecordedTable table) override;
    bool hasMetDamage() const override { return m_hasNewFirstPage || m_database.hasMended(); }

private:
    Database m_database;
    bool m_hasNewFirstPage;
};

/// SQLite's header and schema are the same in all recordings of one old format, so damaged ones can be replaced in
/// memory. Returns null if the file's own are intact, or if it is no such recording.
std::unique_ptr<RowStore> openWithNewFirstPage(const std::string& path);

} // namespace tidemark
