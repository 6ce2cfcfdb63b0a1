#include "engine/recording/storage/old_tables.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>

namespace tidemark {
namespace {

std::string sqlNameOf(RecordedTable table)
{
    constexpr std::array names = {"settings", "progress", "chunk_index", "chunks",   "keyframes",
                                  "timings",  "slowest",  "alerts",      "memories", "stations"};
    return names.at(static_cast<std::size_t>(table) - 1);
}

constexpr std::size_t oldPageBytes = 16384;
/// Where SQLite's header has the number of pages. With 0 there, the file's size counts.
constexpr std::size_t pageCountOffset = 28;

std::vector<std::byte> firstPageOfFormat(int version)
{
    const std::string first = R"(
CREATE TABLE settings (id INTEGER PRIMARY KEY, quantiles TEXT, expiry_ns INTEGER, value_name TEXT, unit TEXT,
    workload TEXT, backend TEXT, device TEXT, started_ns INTEGER, crc INTEGER);
CREATE TABLE progress (id INTEGER PRIMARY KEY, updates INTEGER, stations INTEGER, chunks INTEGER, timings INTEGER,
    slowest INTEGER, closed INTEGER, crc INTEGER);
CREATE TABLE stations (id INTEGER PRIMARY KEY, name TEXT, crc INTEGER);
CREATE TABLE chunk_index (chunk INTEGER PRIMARY KEY, updates_before INTEGER, first_position_ns INTEGER,
    last_position_ns INTEGER, keyframe_chunk INTEGER, keyframe_first_part INTEGER, keyframe_parts INTEGER,
    overview BLOB, crc INTEGER);
CREATE TABLE timings (id INTEGER PRIMARY KEY, start_s REAL, end_s REAL, updates INTEGER, p50_us REAL, p99_us REAL,
    max_us REAL, histogram BLOB, queue_us REAL, upload_us REAL, compute_us REAL, download_us REAL, own_bytes INTEGER,
    used_bytes INTEGER, total_bytes INTEGER, crc INTEGER);
CREATE TABLE slowest (id INTEGER PRIMARY KEY, latency_us REAL, at_s REAL, time_ns INTEGER, station TEXT,
    readings INTEGER, crc INTEGER);
)";
    const std::string sinceFormat2 = R"(
CREATE TABLE alerts (id INTEGER PRIMARY KEY, alert TEXT, crc INTEGER);
CREATE TABLE memories (id INTEGER PRIMARY KEY, keys TEXT, state BLOB, crc INTEGER);
)";
    const std::string last = R"(
CREATE TABLE keyframes (part INTEGER PRIMARY KEY, steps BLOB, readings BLOB, crc INTEGER);
CREATE TABLE chunks (chunk INTEGER PRIMARY KEY, steps BLOB, readings BLOB, crc INTEGER);
)";
    std::vector<std::byte> page = Database::imageMadeBy("PRAGMA page_size = " + std::to_string(oldPageBytes) + ";" +
                                                        first + (version == 2 ? sinceFormat2 : "") + last);
    page.resize(oldPageBytes);
    std::ranges::fill(std::span(page).subspan(pageCountOffset, 4), std::byte{0});
    return page;
}

std::size_t bigEndian(StoredBytes bytes)
{
    std::size_t number = 0;
    for (const std::byte byte : bytes) {
        number = number << 8 | std::to_integer<std::size_t>(byte);
    }
    return number;
}

/// Compares what reading depends on: the header's layout and encoding, the schema's cells and the pointers to them.
bool beginsWithPage(StoredBytes file, StoredBytes page)
{
    const auto same = [&](std::size_t from, std::size_t to) {
        return std::ranges::equal(file.subspan(from, to - from), page.subspan(from, to - from));
    };
    const std::size_t cells = bigEndian(page.subspan(103, 2));
    const std::size_t firstCell = bigEndian(page.subspan(105, 2));
    return same(0, 24) && same(44, 60) && same(100, 108 + 2 * cells) && same(firstCell, oldPageBytes) &&
           bigEndian(file.subspan(pageCountOffset, 4)) >= file.size() / oldPageBytes;
}

/// Changes to the mapping do not reach the file. Returns null if it cannot be mapped.
std::shared_ptr<std::byte> mapPrivately(const std::string& path, std::size_t size)
{
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
    void* const start =
        file ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fileno(file.get()), 0)
             : MAP_FAILED;
    if (start == MAP_FAILED) {
        return nullptr;
    }
    return {static_cast<std::byte*>(start), [size](std::byte* mapped) { munmap(mapped, size); }};
}

/// Free space can pass for a row 0 without cells, so the last cell must be there too.
bool hasRow(Database& database, const std::string& table, std::int64_t key)
{
    try {
        return database.integer("SELECT count(*) FROM " + table +
                                " WHERE typeof(crc) = 'integer' AND rowid = " + std::to_string(key)) > 0;
    } catch (const DatabaseError&) {
        return false;
    }
}

} // namespace

std::unique_ptr<RowStore> openWithNewFirstPage(const std::string& path)
{
    const std::size_t size = std::filesystem::file_size(path);
    const std::shared_ptr<std::byte> image = size > oldPageBytes ? mapPrivately(path, size) : nullptr;
    const std::array pages = {firstPageOfFormat(1), firstPageOfFormat(2)};
    if (!image ||
        std::ranges::any_of(pages, [&](StoredBytes page) { return beginsWithPage({image.get(), size}, page); })) {
        return nullptr;
    }
    // Format 1 must be tried first. Its chunks lie where format 2 has a table that begins with a text, not an array.
    for (const std::vector<std::byte>& page : pages) {
        std::ranges::copy(page, image.get());
        try {
            auto tables = std::make_unique<OldTables>(path, Database(image, size), page);
            std::vector<std::byte> steps;
            tables->get(RecordedTable::Progress, 0, [](StoredRow /*row*/) {});
            tables->get(RecordedTable::Chunks, 0, [&](StoredRow row) { row.array(steps); });
            return tables;
        } catch (const DatabaseError&) { // NOLINT(bugprone-empty-catch): the file has another format
        }
    }
    return nullptr;
}

Database& OldTables::databaseOf(const std::string& table)
{
    const auto mended = m_withMendedRoot.find(table);
    return mended != m_withMendedRoot.end() ? mended->second : m_database;
}

/// One flipped bit at the head of a table's root page can hide all its rows. This tries each bit there until the row is
/// found. A wrong guess cannot give a wrong row, since the row's checksum covers its key.
bool OldTables::mendRootPage(const std::string& table, std::int64_t key)
{
    constexpr std::size_t headBytes = 64;
    const std::size_t size = std::filesystem::file_size(m_path);
    const std::int64_t root =
        m_database.integer("SELECT max(rootpage) FROM sqlite_master WHERE name = '" + table + "'");
    const bool inFile = root > 1 && static_cast<std::size_t>(root) <= size / oldPageBytes;
    const std::shared_ptr<std::byte> image = inFile ? mapPrivately(m_path, size) : nullptr;
    if (!image) {
        return false;
    }
    std::ranges::copy(m_newFirstPage, image.get());
    const std::span<std::byte> head(image.get() + static_cast<std::size_t>(root - 1) * oldPageBytes, headBytes);
    for (std::size_t bit = 0; bit < 8 * headBytes; ++bit) {
        head[bit / 8] ^= std::byte{1} << (bit % 8);
        if (Database tried(image, size); hasRow(tried, table, key)) {
            m_withMendedRoot.erase(table);
            m_withMendedRoot.emplace(table, std::move(tried));
            return true;
        }
        head[bit / 8] ^= std::byte{1} << (bit % 8);
    }
    return false;
}

void OldTables::get(RecordedTable table, std::uint64_t key, const ReadRow& read)
{
    const std::string name = sqlNameOf(table);
    const auto rowid = static_cast<std::int64_t>(key);
    try {
        databaseOf(name).get(name, rowid, read);
    } catch (const DatabaseError& error) {
        if (error.kind() != DatabaseError::Kind::Damaged || m_vainSearchesLeft == 0) {
            throw;
        }
        --m_vainSearchesLeft;
        if (hasRow(databaseOf(name), name, rowid) || !mendRootPage(name, rowid)) {
            throw;
        }
        databaseOf(name).get(name, rowid, read);
        ++m_vainSearchesLeft;
    }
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
