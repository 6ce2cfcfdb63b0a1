#include "engine/recording/store/store_rows.h"

#include "engine/recording/store/store_folder.h"

#include <algorithm>

namespace tidemark {
namespace {

/// The writer may drop the oldest segments at any moment, so a reader holds these open. Their room on the disk is not
/// free until it ends.
constexpr std::size_t segmentsHeldOpen = 32;

/// A segment repeats the settings and the notes that hold at its start, under the keys that they have.
std::uint64_t firstKeyAfter(const StoreCommit& origin, RecordedTable table)
{
    const RowCounts& counts = origin.counts;
    switch (table) {
    case RecordedTable::Settings:
        return std::max<std::uint64_t>(counts.progress.settings, 1) - 1;
    case RecordedTable::Notes:
        return std::max<std::uint64_t>(origin.notes, 1) - 1;
    case RecordedTable::ChunkIndex:
    case RecordedTable::Chunks:
        return counts.progress.chunks;
    case RecordedTable::Keyframes:
        return counts.keyframeParts;
    case RecordedTable::Timings:
        return counts.progress.timings;
    case RecordedTable::Slowest:
        return counts.progress.slowest;
    case RecordedTable::Alerts:
        return counts.alerts;
    case RecordedTable::AnalysisStates:
        return counts.analysisStates;
    default:
        return 0;
    }
}

/// Returns null if the file has gone.
OpenFile openSegment(const std::filesystem::path& path)
{
    OpenFile file(std::fopen(path.c_str(), "re"), std::fclose);
    if (!file && errno != ENOENT) {
        throw DatabaseError(DatabaseError::Kind::Other,
                            path.filename().string() + ": " + std::generic_category().message(errno));
    }
    return file;
}

} // namespace

StoreRows::StoreRows(const std::string& path)
{
    try {
        list(path);
    } catch (const std::filesystem::filesystem_error& error) {
        throw DatabaseError(DatabaseError::Kind::Other, error.code().message());
    }
    findLastCommit();
}

void StoreRows::list(const std::filesystem::path& path)
{
    if (!is_directory(path)) {
        add(path, 0);
        return;
    }
    // If the store keeps little, all that were listed may be dropped before they are opened.
    constexpr int mostTries = 10;
    for (int tries = 0; m_files.empty() && tries < mostTries; ++tries) {
        for (const std::uint64_t number : segmentNumbers(path)) {
            add(segmentPath(path, number), number);
        }
    }
}

void StoreRows::add(const std::filesystem::path& path, std::uint64_t number)
{
    OpenFile file = openSegment(path);
    if (!file) { // The writer has just dropped it, and so all before it.
        m_segments.clear();
        m_files.clear();
        m_readers.clear();
        return;
    }
    SegmentReader reader(file.get());
    std::optional<StoreCommit> origin = reader.origin();
    m_hasMetDamage = m_hasMetDamage || reader.hasMetDamage();
    if (!origin && !m_segments.empty()) {
        origin = readerOf(m_segments.size() - 1).lastCommit();
    }
    std::error_code gone;
    const std::uintmax_t bytes = file_size(path, gone);
    m_files.push_back({number, gone ? 0 : bytes, origin ? std::optional(origin->timeline.age) : std::nullopt});
    if (origin) {
        if (m_segments.size() >= segmentsHeldOpen) {
            file.reset();
        }
        origin->bookmarks = {};
        m_segments.push_back({path, *std::move(origin), std::move(file)});
    }
}

void StoreRows::findLastCommit()
{
    while (!m_segments.empty() && !(m_last = readerOf(m_segments.size() - 1).lastCommit())) {
        m_hasMetDamage = true;
        m_segments.pop_back();
        m_readers.clear();
    }
}

SegmentReader& StoreRows::readerOf(std::size_t segment)
{
    const auto known = std::ranges::find(m_readers, segment, [](const auto& reader) { return reader.first; });
    if (known != m_readers.end()) {
        std::rotate(known, known + 1, m_readers.end());
        return *m_readers.back().second;
    }
    const Segment& wanted = m_segments[segment];
    const OpenFile opened = wanted.file ? OpenFile(nullptr, std::fclose) : openSegment(wanted.path);
    if (!wanted.file && !opened) {
        throwDamaged("its segment has been dropped");
    }
    if (constexpr std::size_t mostReaders = 16; m_readers.size() == mostReaders) {
        m_readers.pop_front();
    }
    std::FILE* const file = opened ? opened.get() : wanted.file.get();
    return *m_readers.emplace_back(segment, std::make_unique<SegmentReader>(file)).second;
}

void StoreRows::get(RecordedTable table, std::uint64_t key, const ReadRow& read)
{
    if (table == RecordedTable::Progress) {
        CellEncoder cells;
        encodeCommit(m_last.value_or(StoreCommit()), cells);
        read(CellDecoder().decode(cells.bytes()));
        return;
    }
    const auto after = std::ranges::upper_bound(
        m_segments, key, {}, [table](const Segment& segment) { return firstKeyAfter(segment.origin, table); });
    if (after == m_segments.begin()) {
        throwDamaged("its segment has been dropped");
    }
    SegmentReader& reader = readerOf(static_cast<std::size_t>(after - m_segments.begin()) - 1);
    reader.get(table, key, read);
    m_hasMetDamage = m_hasMetDamage || reader.hasMetDamage();
}

std::uint64_t StoreRows::firstKey(RecordedTable table) const
{
    return m_segments.empty() ? 0 : firstKeyAfter(m_segments.front().origin, table);
}

std::uint64_t StoreRows::droppedUpdates() const
{
    return m_segments.empty() ? 0 : m_segments.front().origin.counts.progress.updates;
}

std::string StoreRows::notes()
{
    std::string notes;
    try {
        if (m_last && m_last->notes > 0) {
            get(RecordedTable::Notes, m_last->notes - 1, [&notes](StoredRow row) { row.array(notes); });
        }
    } catch (const DatabaseError&) {
        m_hasMetDamage = true;
    }
    return notes;
}

} // namespace tidemark
