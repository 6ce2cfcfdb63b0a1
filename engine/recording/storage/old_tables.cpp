#include "engine/recording/storage/old_tables.h"

#include <array>

namespace tidemark {
namespace {

std::string sqlNameOf(RecordedTable table)
{
    constexpr std::array names = {"settings", "progress", "chunk_index", "chunks",   "keyframes",
                                  "timings",  "slowest",  "alerts",      "memories", "stations"};
    return names.at(static_cast<std::size_t>(table) - 1);
}

} // namespace

void OldTables::get(RecordedTable table, std::uint64_t key, const ReadRow& read)
{
    m_database.get(sqlNameOf(table), static_cast<std::int64_t>(key), read);
}

std::uint64_t OldTables::endOfLatestRows(RecordedTable table)
{
    try {
        return m_database.integer("SELECT max(rowid) + 1 FROM " + sqlNameOf(table));
    } catch (const DatabaseError&) {
        return 0;
    }
}

} // namespace tidemark
