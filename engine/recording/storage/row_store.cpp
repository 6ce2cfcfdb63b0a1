#include "engine/recording/storage/row_store.h"

#include "engine/core/input_error.h"
#include "engine/formats/signatures.h"
#include "engine/recording/storage/log_rows.h"
#include "engine/recording/storage/old_tables.h"

#include <fmt/format.h>

#include <filesystem>

namespace tidemark {
namespace {

Database openForReading(const std::string& path)
{
    try {
        Database database(path, Database::Access::Read);
        database.integer("PRAGMA user_version");
        return database;
    } catch (const DatabaseError& error) {
        if (error.kind() != DatabaseError::Kind::NeedsRecovery) {
            throw;
        }
    }
    Database(path, Database::Access::Write).integer("PRAGMA user_version"); // Reading makes SQLite roll back.
    return {path, Database::Access::Read};
}

/// The numbers in SQLite's header have no checksum, so each may have a flipped bit.
bool isWithinOneBit(std::int64_t found, std::int64_t expected)
{
    return std::popcount(static_cast<std::uint32_t>(found ^ expected)) <= 1;
}

[[noreturn]] void refuseForeignFile(const std::string& path)
{
    constexpr std::uintmax_t smallestDatabase = 512;
    const std::uintmax_t bytes = std::filesystem::file_size(path);
    throw InputError(path + (bytes == 0                 ? ": it is empty"
                             : bytes < smallestDatabase ? ": it is cut short, so none of it can be read"
                                                        : ": " + foreignSqlite.refusal()));
}

/// Returns null if SQLite finds neither the old tables nor a log.
std::unique_ptr<RowStore> openThroughSqlite(const std::string& path)
{
    Database database = openForReading(path);
    if (!isWithinOneBit(database.integer("PRAGMA application_id"), recordingApplicationId) &&
        !database.hasTable("log_parity")) {
        refuseForeignFile(path);
    }
    const std::int64_t version = database.integer("PRAGMA user_version");
    const bool newer = version > recordingVersion;
    if ((!newer || isWithinOneBit(version, 1) || isWithinOneBit(version, 2)) && database.hasTable("chunks")) {
        std::unique_ptr<RowStore> mended = openWithNewFirstPage(path);
        return mended ? std::move(mended) : std::make_unique<OldTables>(path, std::move(database));
    }
    if (!newer || isWithinOneBit(version, recordingVersion)) {
        if (LogReader log(path, std::move(database)); log.end() > 0) {
            return std::make_unique<LogRows>(std::move(log));
        }
    }
    if (newer) {
        throw InputError(
            fmt::format("{}: it has format {}, and this Tidemark reads up to format {}; it needs a newer Tidemark",
                        path, version, recordingVersion));
    }
    return nullptr;
}

} // namespace

std::unique_ptr<RowStore> openRowStore(const std::string& path)
{
    std::unique_ptr<RowStore> store;
    try {
        store = openThroughSqlite(path);
    } catch (const DatabaseError& error) {
        if (error.kind() != DatabaseError::Kind::Damaged && error.kind() != DatabaseError::Kind::NotADatabase) {
            throw;
        }
        LogReader log(path, std::nullopt);
        store = log.end() > 0 ? std::make_unique<LogRows>(std::move(log)) : openWithNewFirstPage(path);
        if (!store) {
            throw;
        }
    }
    if (!store) {
        store = openWithNewFirstPage(path);
    }
    if (!store) {
        throwDamaged("its tables are missing");
    }
    return store;
}

} // namespace tidemark
