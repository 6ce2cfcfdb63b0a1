#include "engine/recording/recording_rows.h"

#include "engine/recording/chunk_cells.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {

CellEncoder& addProgress(const RecordingProgress& progress, CellEncoder& cells)
{
    cells.count(progress.updates).count(progress.settings).count(progress.chunks).count(progress.timings);
    return cells.count(progress.slowest).integer(progress.closed ? 1 : 0);
}

RecordingProgress takeProgress(StoredRow& row)
{
    return {row.count(), row.count(), row.count(), row.count(), row.count(), row.integer() != 0};
}

RecordingRows::RecordingRows(RowTarget& target, const RowCounts& counts, OutputsSoFar outputs)
    : m_target(target), m_counts(counts), m_alertsInChunks(counts.alerts), m_outputs(std::move(outputs)),
      m_firstSlowest(counts.progress.slowest)
{
    m_counts.progress.closed = false;
}

void RecordingRows::putSettings(std::uint64_t number, const RecordingSettings& settings)
{
    std::string quantiles;
    for (std::size_t q = 0; q < settings.quantiles.size(); ++q) {
        quantiles += (q > 0 ? "," : "") + settings.quantiles.percentage(q);
    }
    m_cells.clear().text(quantiles).integer(settings.expiry.value_or(Duration()).count());
    m_cells.text(settings.valueName).text(settings.unit).text(settings.workload);
    m_cells.text(settings.backend).text(settings.device).integer(toStored(settings.started));
    if (settings.hasGroups || !settings.variables.empty()) {
        m_cells.count(settings.hasGroups ? 1 : 0).count(settings.variables.size());
        for (const Variable& variable : settings.variables) {
            m_cells.text(variable.name).text(variable.unit);
        }
    }
    m_target.put(RecordedTable::Settings, number, m_cells.bytes());
    m_counts.progress.settings = number + 1;
    m_settings = settings;
}

void RecordingRows::startSegment()
{
    putSettings(m_counts.progress.settings - 1, m_settings);
    m_slowest.clear();
    m_firstSlowest = m_counts.progress.slowest;
}

void RecordingRows::putSteps(RecordedTable table, std::uint64_t key, const Chunk& chunk, Packing ofReadings)
{
    encodeChunk(chunk, ofReadings, m_cells.clear());
    m_target.put(table, key, m_cells.bytes());
}

void RecordingRows::addChunk(const Chunk& chunk, const std::vector<OverviewPoint>& overview, const ClockLeap& leap,
                             Packing ofReadings)
{
    RecordingProgress& progress = m_counts.progress;
    m_cells.clear().count(progress.updates);
    m_cells.integer(toStored(chunk.steps.front().position)).integer(toStored(chunk.steps.back().position));
    m_cells.count(m_keyframe.chunk).count(m_keyframe.firstPart).count(m_keyframe.parts);
    m_cells.array(overview, Packing::CompressedByPlanes).count(m_alertsInChunks);
    m_outputs.add(chunk.outputNames);
    if (leap.to > leap.from || !m_outputs.names.empty()) {
        m_cells.integer(toStored(leap.from)).integer(toStored(leap.to));
    }
    if (!m_outputs.names.empty()) {
        addOutputNames(m_outputs.names, m_cells.count(m_outputs.ofFirst));
    }
    m_target.put(RecordedTable::ChunkIndex, progress.chunks, m_cells.bytes());
    putSteps(RecordedTable::Chunks, progress.chunks++, chunk, ofReadings);
    progress.updates += chunk.updates();
    m_alertsInChunks += chunk.count(StepKind::Alert);
}

void RecordingRows::addKeyframePart(const Chunk& part, Packing ofReadings)
{
    if (part.firstStation == 0) {
        m_keyframe = {m_counts.progress.chunks, m_counts.keyframeParts, 0};
    }
    putSteps(RecordedTable::Keyframes, m_counts.keyframeParts++, part, ofReadings);
    ++m_keyframe.parts;
}

void RecordingRows::addAlert(const std::string& line)
{
    m_target.put(RecordedTable::Alerts, m_counts.alerts++, m_cells.clear().text(line).bytes());
}

void RecordingRows::addAnalysisState(const AnalysisState& analysis)
{
    m_cells.clear().text(fmt::format("{}", fmt::join(analysis.keys, "\n")));
    m_cells.array(analysis.state, Packing::Compressed);
    m_target.put(RecordedTable::AnalysisStates, m_counts.analysisStates++, m_cells.bytes());
}

void RecordingRows::addTiming(const TimingSample& sample)
{
    std::vector<StoredBin> bins;
    for (const LatencyBin& bin : sample.bins) {
        bins.push_back({static_cast<float>(bin.upToUs), static_cast<std::uint32_t>(bin.count)});
    }
    m_cells.clear().real(sample.startSeconds).real(sample.endSeconds).count(sample.latency.count);
    m_cells.real(sample.latency.p50Us).real(sample.latency.p99Us).real(sample.latency.maxUs);
    m_cells.array(bins, Packing::CompressedByPlanes);
    for (const double stageUs : sample.stageUs) {
        m_cells.real(stageUs);
    }
    m_cells.count(sample.memory.ownBytes).count(sample.memory.usedBytes).count(sample.memory.totalBytes);
    m_target.put(RecordedTable::Timings, m_counts.progress.timings++, m_cells.bytes());
    const auto isAdded = [this](const SlowUpdate& slow) { return addIfSlow(m_slowest, slow); };
    if (std::ranges::count_if(sample.slowest, isAdded) > 0) {
        putSlowest();
    }
}

void RecordingRows::putSlowest()
{
    m_counts.progress.slowest = m_firstSlowest;
    for (const SlowUpdate& slow : m_slowest) {
        m_cells.clear().real(slow.latencyUs).real(slow.seconds).integer(toStored(slow.time));
        m_cells.text(slow.station).count(slow.readings);
        m_target.put(RecordedTable::Slowest, m_counts.progress.slowest++, m_cells.bytes());
    }
}

} // namespace tidemark
