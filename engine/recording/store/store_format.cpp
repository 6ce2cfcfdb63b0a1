#include "engine/recording/store/store_format.h"

#include "engine/recording/chunk_cells.h"
#include "engine/recording/recording_rows.h"

namespace tidemark {

void encodeCommit(const StoreCommit& commit, CellEncoder& cells)
{
    const RowCounts& counts = commit.counts;
    const TimelineEnd& timeline = commit.timeline;
    addProgress(counts.progress, cells).count(counts.keyframeParts).count(counts.alerts).count(counts.analysisStates);
    cells.count(commit.notes).integer(toStored(commit.written)).real(commit.seconds);
    cells.array(commit.bookmarks, Packing::Compressed);
    cells.integer(toStored(timeline.position.value_or(Time::min())));
    cells.integer(toStored(timeline.dataClock.value_or(Time::min()))).integer(timeline.age.count());
    if (timeline.leap.to > timeline.leap.from) {
        cells.integer(toStored(timeline.leap.from)).integer(toStored(timeline.leap.to));
    }
}

StoreCommit decodeCommit(StoredRow row)
{
    const auto time = [&row] { return Time(Duration(row.integer())); };
    const auto timeIfAny = [&time] {
        const Time found = time();
        return found == Time::min() ? std::nullopt : std::optional(found);
    };
    StoreCommit commit{{takeProgress(row), row.count(), row.count(), row.count()}, row.count(), time(), row.real()};
    row.array(commit.bookmarks);
    commit.timeline = {timeIfAny(), timeIfAny(), {}, Duration(row.integer())};
    commit.timeline.leap = row.atEnd() ? ClockLeap() : ClockLeap{time(), time()};
    return commit;
}

} // namespace tidemark
