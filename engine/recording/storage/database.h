#pragma once

#include "engine/recording/storage/stored_row.h"

#include <map>
#include <memory>

struct sqlite3;      // NOLINT(readability-identifier-naming): SQLite's
struct sqlite3_stmt; // NOLINT(readability-identifier-naming): SQLite's

namespace tidemark {

/// An SQLite database whose tables all have an integer key first. Everything here throws DatabaseError.
class Database {
public:
    enum class Access { Read, Write };

    /// The file must exist; it may be empty.
    Database(const std::string& path, Access access);

    /// Reads a database that lies in memory.
    Database(std::shared_ptr<std::byte> image, std::size_t size);

    /// The bytes of the database that this SQL makes.
    static std::vector<std::byte> imageMadeBy(const std::string& sql);

    void execute(const std::string& sql);
    /// The first cell that a query gives.
    std::int64_t integer(const std::string& sql);
    bool hasTable(const std::string& table);

    /// Adds or replaces a row, with a checksum as its last cell.
    void put(const std::string& table, std::int64_t key, std::initializer_list<StoredCell> cells);
    /// Reads what put() wrote, and mends one flipped bit in a row. Throws Kind::Damaged if the row is missing or
    /// has other damage.
    void get(const std::string& table, std::int64_t key, const ReadRow& read);
    bool hasMended() const { return m_mended; }

    /// Adds or replaces a row of a table whose only other column is the blob `block`.
    void putBlock(const std::string& table, std::int64_t key, StoredBytes block);
    /// Copies the blob with the greatest key up to this one, unchecked. `block` is empty if there is none.
    void getBlockUpTo(const std::string& table, std::int64_t key, std::vector<std::byte>& block);

private:
    struct Close {
        void operator()(sqlite3* connection) const;
        void operator()(sqlite3_stmt* statement) const;
    };

    Database() = default;

    void open(const char* name, int flags);
    void distrustContents();
    void insert(const std::string& table, std::span<const StoredCell> row);
    sqlite3_stmt* prepared(const std::string& sql);
    /// Throws if SQLite's status is an error, and otherwise returns it.
    int check(int status) const;

    std::shared_ptr<std::byte> m_image;
    std::unique_ptr<sqlite3, Close> m_connection;
    std::map<std::string, std::unique_ptr<sqlite3_stmt, Close>> m_statements;
    bool m_mended = false;
};

} // namespace tidemark
