#pragma once

#include "engine/recording/storage/database.h"
#include "engine/recording/storage/row_store.h"

namespace tidemark {

/// The rows of formats 1 and 2, which lie in SQL tables of their own.
class OldTables final : public RowStore {
public:
    /// `newFirstPage` is what the database has in place of the file's first page, if anything.
    OldTables(std::string path, Database database, std::vector<std::byte> newFirstPage = {})
        : m_path(std::move(path)), m_database(std::move(database)), m_newFirstPage(std::move(newFirstPage))
    {
    }

    bool hasOldFormat() const override { return true; }
    void get(RecordedTable table, std::uint64_t key, const ReadRow& read) override;
    std::uint64_t endOfLatestRows(RecordedTable table) override;
    bool hasMetDamage() const override
    {
        return !m_newFirstPage.empty() || !m_withMendedRoot.empty() || m_database.hasMended();
    }

private:
    Database& databaseOf(const std::string& table);
    bool mendRootPage(const std::string& table, std::int64_t key);

    std::string m_path;
    Database m_database;
    std::vector<std::byte> m_newFirstPage;
    /// By table, a view of the file in which that table can be read.
    std::map<std::string, Database> m_withMendedRoot;
    /// Each search takes about 0.1 s, and a file that was cut short can lack any number of rows.
    int m_vainSearchesLeft = 8;
};

/// SQLite's header and schema are the same in all recordings of one old format, so damaged ones can be replaced in
/// memory. Returns null if the file's own are intact, or if it is no such recording.
std::unique_ptr<RowStore> openWithNewFirstPage(const std::string& path);

} // namespace tidemark
