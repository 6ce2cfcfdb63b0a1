#include "engine/recording/storage/database.h"

#include <sqlite3.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>

namespace tidemark {
namespace {

StoredBytes bytesOf(const StoredCell& cell)
{
    return std::visit(
        []<class Type>(const Type& value) -> StoredBytes {
            if constexpr (std::is_arithmetic_v<Type>) {
                return std::as_bytes(std::span(&value, 1));
            } else {
                return std::as_bytes(std::span(value));
            }
        },
        cell);
}

std::int64_t checksum(std::span<const StoredCell> cells)
{
    uLong crc = 0;
    for (const StoredCell& cell : cells) {
        if (const StoredBytes bytes = bytesOf(cell);
            !bytes.empty()) { // zlib starts over if it is given a null pointer.
            crc = crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
        }
    }
    return static_cast<std::int64_t>(crc);
}

int bindCell(sqlite3_stmt* statement, int parameter, const StoredCell& cell)
{
    if (const auto* const integer = std::get_if<std::int64_t>(&cell)) {
        return sqlite3_bind_int64(statement, parameter, *integer);
    }
    if (const auto* const real = std::get_if<double>(&cell)) {
        return sqlite3_bind_double(statement, parameter, *real);
    }
    const StoredBytes bytes = bytesOf(cell);
    const char* const data = bytes.empty() ? "" : reinterpret_cast<const char*>(bytes.data()); // Null would bind NULL.
    return std::holds_alternative<StoredBytes>(cell)
               ? sqlite3_bind_blob64(statement, parameter, data, bytes.size(), SQLITE_STATIC)
               : sqlite3_bind_text64(statement, parameter, data, bytes.size(), SQLITE_STATIC, SQLITE_UTF8);
}

StoredCell cellAt(sqlite3_stmt* statement, int column)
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
    return type == SQLITE_TEXT ? StoredCell(std::string_view(static_cast<const char*>(data), size))
                               : StoredCell(StoredBytes(static_cast<const std::byte*>(data), size));
}

/// Each bit that is tried is one chance in 2^32 of mistaking other damage for it. So a row is not mended if it is much
/// longer than a chunk, or if it is long and may have the commonest other damage, a zeroed sector.
bool isSafeToMend(StoredBytes row)
{
    constexpr std::size_t shortRow = 4096;
    constexpr std::size_t longestRow = std::size_t{2} << 20;
    constexpr std::ptrdiff_t leastZeros = 500; // SQLite's own bytes may take a few of a sector's 512.
    return row.size() <= shortRow ||
           (row.size() <= longestRow && std::ranges::search_n(row, leastZeros, std::byte{0}).empty());
}

/// Finds the one bit whose flip changes the CRC-32 of `size` bytes by `difference`, as 8 * byte + bit.
std::optional<std::size_t> flippedBit(std::size_t size, std::int64_t difference)
{
    constexpr std::int64_t polynomial = 0xedb88320;
    std::int64_t change = polynomial; // The change that the very last bit makes.
    for (std::size_t bit = 8 * size; bit-- > 0;) {
        if (change == difference) {
            return bit;
        }
        change = (change >> 1) ^ ((change & 1) * polynomial);
    }
    return std::nullopt;
}

/// Undoes the flipped bit that makes the cells' checksum differ so. Texts and blobs then point into `mended`.
bool mendOneBit(std::span<StoredCell> cells, std::int64_t difference, std::vector<std::byte>& mended)
{
    for (const StoredCell& cell : cells) {
        const StoredBytes bytes = bytesOf(cell);
        mended.insert(mended.end(), bytes.begin(), bytes.end());
    }
    const std::optional<std::size_t> bit = isSafeToMend(mended) ? flippedBit(mended.size(), difference) : std::nullopt;
    if (!bit) {
        return std::has_single_bit(static_cast<std::uint64_t>(difference)); // Then it is in the checksum itself.
    }
    mended[*bit / 8] ^= std::byte{1} << (*bit % 8);
    const std::byte* next = mended.data();
    for (StoredCell& cell : cells) {
        std::visit(
            [next]<class Type>(Type& value) {
                if constexpr (std::is_arithmetic_v<Type>) {
                    std::memcpy(&value, next, sizeof(value));
                } else {
                    value = Type(reinterpret_cast<const Type::value_type*>(next), value.size());
                }
            },
            cell);
        next += bytesOf(cell).size();
    }
    return true;
}

/// Resetting a statement releases its lock on the file.
using RunningStatement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

} // namespace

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
    // An absolute path cannot be taken for ":memory:" or a URI.
    open(std::filesystem::absolute(path).c_str(),
         access == Access::Read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE);
    if (access == Access::Read) {
        distrustContents();
    }
}

Database::Database(std::shared_ptr<std::byte> image, std::size_t size) : m_image(std::move(image))
{
    open(":memory:", SQLITE_OPEN_READWRITE);
    const auto bytes = static_cast<sqlite3_int64>(size);
    check(sqlite3_deserialize(m_connection.get(), "main", reinterpret_cast<unsigned char*>(m_image.get()), bytes, bytes,
                              SQLITE_DESERIALIZE_READONLY));
    distrustContents();
}

std::vector<std::byte> Database::imageMadeBy(const std::string& sql)
{
    Database database;
    database.open(":memory:", SQLITE_OPEN_READWRITE);
    database.execute(sql);
    sqlite3_int64 size = 0;
    const std::unique_ptr<void, void (*)(void*)> image(sqlite3_serialize(database.m_connection.get(), "main", &size, 0),
                                                       sqlite3_free);
    if (!image) {
        throw std::bad_alloc();
    }
    const auto* const first = static_cast<const std::byte*>(image.get());
    return {first, first + size};
}

void Database::open(const char* name, int flags)
{
    sqlite3* connection = nullptr;
    const int status = sqlite3_open_v2(name, &connection, flags, nullptr);
    m_connection.reset(connection);
    check(status);
    sqlite3_extended_result_codes(connection, 1);
}

void Database::distrustContents()
{
    sqlite3* const connection = m_connection.get();
    // As a side effect, this setting lets SQLite read a file that is shorter than its header claims.
    check(sqlite3_db_config(connection, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr));
    // No SQL that the file contains may run.
    check(sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr));
    check(sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr));
    sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, 64 << 20);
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

std::int64_t Database::integer(const std::string& sql)
{
    const RunningStatement query(prepared(sql), sqlite3_reset);
    check(sqlite3_step(query.get()));
    return sqlite3_column_int64(query.get(), 0);
}

bool Database::hasTable(const std::string& table)
{
    return sqlite3_table_column_metadata(m_connection.get(), nullptr, table.c_str(), nullptr, nullptr, nullptr, nullptr,
                                         nullptr, nullptr) == SQLITE_OK;
}

void Database::insert(const std::string& table, std::span<const StoredCell> row)
{
    std::string sql = "INSERT OR REPLACE INTO " + table + " VALUES (?";
    for (std::size_t i = 1; i < row.size(); ++i) {
        sql += ",?";
    }
    const RunningStatement statement(prepared(sql + ")"), sqlite3_reset);
    for (std::size_t i = 0; i < row.size(); ++i) {
        check(bindCell(statement.get(), static_cast<int>(i) + 1, row[i]));
    }
    check(sqlite3_step(statement.get()));
}

void Database::put(const std::string& table, std::int64_t key, std::initializer_list<StoredCell> cells)
{
    std::vector<StoredCell> row = {key};
    row.insert(row.end(), cells);
    row.emplace_back(checksum(row));
    insert(table, row);
}

void Database::get(const std::string& table, std::int64_t key, const ReadRow& read)
{
    const RunningStatement query(prepared("SELECT * FROM " + table + " WHERE rowid = ?"), sqlite3_reset);
    check(sqlite3_bind_int64(query.get(), 1, key));
    if (check(sqlite3_step(query.get())) != SQLITE_ROW || sqlite3_column_count(query.get()) < 2) {
        throwDamaged("a row of " + table + " is missing");
    }
    std::vector<StoredCell> row(sqlite3_column_count(query.get()));
    for (std::size_t column = 0; column < row.size(); ++column) {
        row[column] = cellAt(query.get(), static_cast<int>(column));
    }
    const std::span<StoredCell> cells = std::span(row).first(row.size() - 1);
    const std::int64_t difference = StoredRow(std::span(row).last(1)).integer() ^ checksum(cells);
    std::vector<std::byte> mended;
    if ((difference != 0 && !mendOneBit(cells, difference, mended)) || StoredRow(cells).integer() != key) {
        throwDamaged("a row of " + table + " fails its checksum");
    }
    m_mended = m_mended || difference != 0;
    read(StoredRow(cells.subspan(1)));
}

void Database::putBlock(const std::string& table, std::int64_t key, StoredBytes block)
{
    insert(table, std::array<StoredCell, 2>{key, block});
}

void Database::getBlockUpTo(const std::string& table, std::int64_t key, std::vector<std::byte>& block)
{
    const RunningStatement query(
        prepared("SELECT block FROM " + table + " WHERE rowid <= ? ORDER BY rowid DESC LIMIT 1"), sqlite3_reset);
    check(sqlite3_bind_int64(query.get(), 1, key));
    block.clear();
    if (check(sqlite3_step(query.get())) == SQLITE_ROW) {
        const StoredCell cell = cellAt(query.get(), 0);
        const StoredBytes bytes = bytesOf(cell);
        block.assign(bytes.begin(), bytes.end());
    }
}

} // namespace tidemark
