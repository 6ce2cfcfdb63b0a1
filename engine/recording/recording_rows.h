#pragma once

#include "engine/core/analysis_state.h"
#include "engine/core/timing/timing_log.h"
#include "engine/recording/row_target.h"
#include "engine/recording/storage/cell_codec.h"

namespace tidemark {

CellEncoder& addProgress(const RecordingProgress& progress, CellEncoder& cells);
RecordingProgress takeProgress(StoredRow& row);

/// Turns the parts of a recording into rows, and numbers them.
class RecordingRows {
public:
    /// The rows go on from those counts and names of outputs.
    RecordingRows(RowTarget& target, const RowCounts& counts, OutputsSoFar outputs);

    void putSettings(std::uint64_t number, const RecordingSettings& settings);
    void addChunk(const Chunk& chunk, const std::vector<OverviewPoint>& overview, const ClockLeap& leap,
                  Packing ofReadings);
    /// A part whose stations are numbered from 0 begins the keyframe of the next chunk.
    void addKeyframePart(const Chunk& part, Packing ofReadings);
    void addAlert(const std::string& line);
    void addAnalysisState(const AnalysisState& analysis);
    void addTiming(const TimingSample& sample);

    /// Makes the rows from here on independent of the earlier ones, but for a keyframe, which must follow.
    void startSegment();
    void markClosed() { m_counts.progress.closed = true; }
    const RowCounts& counts() const { return m_counts; }

private:
    void putSteps(RecordedTable table, std::uint64_t key, const Chunk& chunk, Packing ofReadings);
    void putSlowest();

    RowTarget& m_target;
    CellEncoder m_cells;
    RowCounts m_counts;
    RecordingSettings m_settings;
    Keyframe m_keyframe;
    std::uint64_t m_alertsInChunks;
    OutputsSoFar m_outputs;
    std::vector<SlowUpdate> m_slowest;
    std::uint64_t m_firstSlowest;
};

} // namespace tidemark
