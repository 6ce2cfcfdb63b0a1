#include "engine/recording/database.h"

#include <sqlite3.h>
#include <zlib.h>

#include <bit>
#include <filesystem>

namespace tidemark {
namespace {

static_assert(std::endian::native == std::endian::little, "Checksums and arrays are stored as they lie in memory.");

using Cell = Database::Cell;
using Bytes = Database::Bytes;

Bytes bytesOf(const Cell& cell)
{
    return std::visit(
        []<class Type>(const Type& value) -> Bytes {
            if constexpr (std::is_arithmetic_v<Type>) {
                return std::as_bytes(std::span(&value, 1));
            } else {
                return std::as_bytes(std::span(value));
            }
        },
        cell);
}

std::int64_t checksum(std::span<const Cell> cells)
{
    uLong crc = 0;
    for (const Cell& cell : cells) {
        if (const Bytes bytes = bytesOf(cell); !bytes.empty()) { // zlib starts over if it is given a null pointer.
            crc = crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
        }
    }
    return static_cast<std::int64_t>(crc);
}

int bindCell(sqlite3_stmt* statement, int parameter, const Cell& cell)
{
    if (const auto* const integer = std::get_if<std::int64_t>(&cell)) {
        return sqlite3_bind_int64(statement, parameter, *integer);
    }
    if (const auto* const real = std::get_if<double>(&cell)) {
        return sqlite3_bind_double(statement, parameter, *real);
    }
    const Bytes bytes = bytesOf(cell);
    const char* const data = bytes.empty() ? "" : reinterpret_cast<const char*>(bytes.data()); // Null would bind NULL.
    return std::holds_alternative<Bytes>(cell)
               ? sqlite3_bind_blob64(statement, parameter, data, bytes.size(), SQLITE_STATIC)
               : sqlite3_bind_text64(statement, parameter, data, bytes.size(), SQLITE_STATIC, SQLITE_UTF8);
}

Cell cellAt(sqlite3_stmt* statement, int column)
{
    const int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_INTEGER) {
        return static_cast<std::int64_t>(sqlite3_column_int64(statement, column));
    }
    if (type == SQLITE_FLOAT) {
        return sqlite3_column_double(statement, column);
    }
    const void* const data = sqlite3_column_blob(statement, column);
    const auto size = static_cast<std::size_t>(sqlite3_column_bytes(statement, column));
    return type == SQLITE_TEXT ? Cell(std::string_view(static_cast<const char*>(data), size))
                               : Cell(Bytes(static_cast<const std::byte*>(data), size));
}

/// Resetting a statement releases its lock on the file.
using RunningStatement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

} // namespace

void throwDamaged(const std::string& cause)
{
    throw DatabaseError(DatabaseError::Kind::Damaged, cause);
}

std::uint64_t Database::Row::count()
{
    const std::int64_t value = integer();
    if (value < 0) {
        throwDamaged("a count is negative");
    }
    return value;
}

void Database::Close::operator()(sqlite3* connection) const
{
    sqlite3_close_v2(connection);
}

void Database::Close::operator()(sqlite3_stmt* statement) const
{
    sqlite3_finalize(statement);
}

Database::Database(const std::string& path, Access access)
{
    sqlite3* connection = nullptr;
    // An absolute path cannot be taken for ":memory:" or a URI.
    const int status = sqlite3_open_v2(std::filesystem::absolute(path).c_str(), &connection,
                                       access == Access::Read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE, nullptr);
    m_connection.reset(connection);
    check(status);
    sqlite3_extended_result_codes(connection, 1);
    if (access == Access::Read) {
        // As a side effect, this setting lets SQLite read a file that is shorter than its header claims.
        check(sqlite3_db_config(connection, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr));
        // The file is untrusted, so no SQL that it contains may run.
        check(sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr));
        check(sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr));
        sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, 64 << 20);
    }
}

int Database::check(int status) const
{
    using Kind = DatabaseError::Kind;
    const std::string cause = sqlite3_errstr(status);
    switch (status & 0xff) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
        return status;
    case SQLITE_NOTADB:
        throw DatabaseError(Kind::NotADatabase, cause);
    case SQLITE_BUSY:
        throw DatabaseError(Kind::InUse, cause);
    case SQLITE_READONLY:
        throw DatabaseError(status == SQLITE_READONLY_ROLLBACK ? Kind::NeedsRecovery : Kind::Other, cause);
    case SQLITE_FULL:
        throw DatabaseError(Kind::Other, "the disk is full");
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        if (const int error = sqlite3_system_errno(m_connection.get()); error != 0) {
            throw DatabaseError(Kind::Other, std::generic_category().message(error));
        }
        throw DatabaseError(Kind::Other, cause);
    default:
        throwDamaged(cause);
    }
}

sqlite3_stmt* Database::prepared(const std::string& sql)
{
    std::unique_ptr<sqlite3_stmt, Close>& cached = m_statements[sql];
    if (!cached) {
        sqlite3_stmt* statement = nullptr;
        check(sqlite3_prepare_v2(m_connection.get(), sql.c_str(), -1, &statement, nullptr));
        cached.reset(statement);
    }
    return cached.get();
}

void Database::execute(const std::string& sql)
{
    check(sqlite3_exec(m_connection.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::int64_t Database::pragma(const std::string& name)
{
    const RunningStatement query(prepared("PRAGMA " + name), sqlite3_reset);
    check(sqlite3_step(query.get()));
    return sqlite3_column_int64(query.get(), 0);
}

void Database::put(const std::string& table, std::int64_t key, std::initializer_list<Cell> cells)
{
    std::vector<Cell> row = {key};
    row.insert(row.end(), cells);
    row.emplace_back(checksum(row));
    std::string sql = "INSERT OR REPLACE INTO " + table + " VALUES (?";
    for (std::size_t i = 1; i < row.size(); ++i) {
        sql += ",?";
    }
    const RunningStatement insert(prepared(sql + ")"), sqlite3_reset);
    for (std::size_t i = 0; i < row.size(); ++i) {
        check(bindCell(insert.get(), static_cast<int>(i) + 1, row[i]));
    }
    check(sqlite3_step(insert.get()));
}

void Database::get(const std::string& table, std::int64_t key, const std::function<void(Row)>& read)
{
    const RunningStatement query(prepared("SELECT * FROM " + table + " WHERE rowid = ?"), sqlite3_reset);
    check(sqlite3_bind_int64(query.get(), 1, key));
    if (check(sqlite3_step(query.get())) != SQLITE_ROW) {
        throwDamaged("a row of " + table + " is missing");
    }
    std::vector<Cell> row(sqlite3_column_count(query.get()));
    for (std::size_t column = 0; column < row.size(); ++column) {
        row[column] = cellAt(query.get(), static_cast<int>(column));
    }
    const std::span<const Cell> cells = row;
    if (cells.size() < 2 || Row(cells).integer() != key ||
        Row(cells.last(1)).integer() != checksum(cells.first(cells.size() - 1))) {
        throwDamaged("a row of " + table + " fails its checksum");
    }
    read(Row(cells.subspan(1, cells.size() - 2)));
}

} // namespace tidemark
