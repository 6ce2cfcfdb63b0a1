#include "engine/recording/store/segment_series.h"

#include "engine/recording/store/store_folder.h"

#include <utility>

namespace tidemark {

std::uint64_t StoreOnDisk::bytes() const
{
    std::uint64_t total = 0;
    for (const SegmentInfo& segment : segments) {
        total += segment.bytes;
    }
    return total;
}

SegmentSeries::SegmentSeries(std::filesystem::path folder, KeepLimit limit, StoreOnDisk onDisk, OnCommit onCommit)
    : m_folder(std::move(folder)), m_limit(limit), m_onDisk(std::move(onDisk)), m_onCommit(std::move(onCommit))
{
}

SegmentSeries::~SegmentSeries()
{
    std::error_code missing;
    std::filesystem::remove(unfinishedSegmentPath(m_folder), missing);
}

void SegmentSeries::setNotes(std::string notes)
{
    m_notes = std::move(notes);
    m_notesAreNew = true;
}

SegmentWriter& SegmentSeries::segment()
{
    if (!m_segment) {
        dropOldSegments(); // The disk may be full of them.
        m_segment.emplace(unfinishedSegmentPath(m_folder));
        m_commits = originKey;
        putCommit(m_onDisk.last);
    }
    return *m_segment;
}

void SegmentSeries::put(RecordedTable table, std::uint64_t key, StoredBytes cells)
{
    segment().put(table, key, cells);
}

void SegmentSeries::startWriting()
{
    if (m_segment) {
        m_segment->startWriting();
    }
}

void SegmentSeries::putCommit(const StoreCommit& commit)
{
    encodeCommit(commit, m_cells.clear());
    m_segment->put(RecordedTable::Commits, m_commits++, m_cells.bytes());
}

std::uint64_t SegmentSeries::commit(const RowCounts& counts)
{
    SegmentWriter& file = segment();
    const bool isFirst = m_commits == originKey + 1;
    m_next.counts = counts;
    m_next.notes = m_onDisk.last.notes + (m_notesAreNew ? 1 : 0);
    if ((std::exchange(m_notesAreNew, false) || isFirst) && m_next.notes > 0) {
        file.put(RecordedTable::Notes, m_next.notes - 1, m_cells.clear().array(m_notes, Packing::Compressed).bytes());
    }
    putCommit(m_next);
    file.sync();
    if (std::error_code unknown; file.isDeleted() || (!exists(m_folder, unknown) && !unknown)) {
        throw LostFile("it was deleted, or its newest segment was");
    }
    if (isFirst) {
        nameSegment();
    }

    m_onDisk.last = m_next;
    m_onDisk.segments.back().bytes = file.bytes();
    dropOldSegments();
    m_onCommit(m_onDisk);
    return m_onDisk.bytes();
}

void SegmentSeries::nameSegment()
{
    std::uint64_t number = m_onDisk.segments.empty() ? 1 : m_onDisk.segments.back().number + 1;
    while (exists(segmentPath(m_folder, number))) { // An attempt that failed may have got this far.
        ++number;
    }
    std::filesystem::rename(unfinishedSegmentPath(m_folder), segmentPath(m_folder, number));
    syncToDisk(m_folder);
    m_onDisk.segments.push_back({number, 0, m_onDisk.last.timeline.age});
}

void SegmentSeries::endSegment()
{
    m_segment->seal();
    m_onDisk.segments.back().bytes = m_segment->bytes();
    m_segment.reset();
}

void SegmentSeries::dropOldSegments()
{
    std::deque<SegmentInfo>& segments = m_onDisk.segments;
    for (std::size_t count = m_limit.segmentsToDrop(segments, m_onDisk.last.timeline.age); count > 0; --count) {
        std::filesystem::remove(segmentPath(m_folder, segments.front().number));
        segments.pop_front();
    }
}

} // namespace tidemark
