#include "engine/recording/recording_cursor.h"
#include "engine/core/series/channel_name.h"

#include <fmt/format.h>

namespace tidemark {
namespace {

/// The key that Tidemark 0.1 gave to the same part. The analysis still reads those states.
std::string keyInVersion1(std::string key)
{
    const std::size_t name = key.find(':');
    const std::size_t settings = key.find(';');
    return name < settings && settings < key.size() ? key.replace(name, settings - name, ": version 1") : key;
}

bool endsWithAnalysisState(const Chunk& keyframe)
{
    return !keyframe.steps.empty() && keyframe.steps.back().kind == StepKind::AnalysisState;
}

} // namespace

const std::string& RecordingCursor::stationName(StationId station) const
{
    return m_reader.hasOldFormat() ? m_reader.oldStationName(station) : m_names[station];
}

bool RecordingCursor::takeNames()
{
    if (m_chunk.firstStation == 0 && !m_names.empty()) {
        m_names.clear();
        m_locations.clear();
        ++m_numbering;
    }
    if (m_chunk.firstStation != m_names.size()) {
        return false;
    }
    std::size_t start = 0;
    for (const std::uint32_t length : m_chunk.nameLengths) {
        m_names.emplace_back(m_chunk.names, start, length);
        start += length;
    }
    return true;
}

bool RecordingCursor::startAt(const Keyframe& keyframe)
{
    const std::optional<ChunkEntry> following = m_reader.entry(keyframe.chunk);
    if (!following || !m_reader.readKeyframe(keyframe, m_chunk) || !takeNames()) {
        m_chunk = {};
        return false;
    }
    RecordedStep reset;
    reset.kind = StepKind::Reset;
    reset.time = reset.position = m_chunk.steps.empty() ? following->firstPosition : m_chunk.steps.front().position;
    m_chunk.steps.insert(m_chunk.steps.begin(), reset);
    m_nextChunk = keyframe.chunk;
    m_updatesPassed = following->updatesBefore;
    m_needsFirstState = false;
    return true;
}

bool RecordingCursor::keyframeHasState(const std::vector<std::string>& keys)
{
    const std::optional<Attachment> analysis =
        endsWithAnalysisState(m_chunk) ? m_reader.attachment(m_chunk.steps.back()) : std::nullopt;
    return analysis && std::ranges::all_of(keys, [&](const std::string& key) {
               const auto& state = std::get<AnalysisState>(*analysis);
               return state.hasAll({key}) || (isChannelsKey(key) && std::ranges::none_of(state.keys, isChannelsKey)) ||
                      state.hasAll({keyInVersion1(key)});
           });
}

void RecordingCursor::goToStart()
{
    m_chunk = {};
    m_step = m_offset = m_outputOffset = 0;
    m_startChunk = m_nextChunk = m_reader.firstChunk();
    m_updatesPassed = m_reader.droppedUpdates();
    m_stateIsLost = false;
    m_needsFirstState = m_nextChunk > 0;
}

void RecordingCursor::rewind(Time position, const std::vector<std::string>& stateKeys)
{
    // The search treats a damaged entry as lying after the position. That is safe, since it only moves the start back.
    std::optional<ChunkEntry> before;
    for (std::uint64_t low = m_reader.firstChunk(), high = m_reader.progress().chunks; low < high;) {
        const std::uint64_t middle = low + (high - low) / 2;
        if (std::optional<ChunkEntry> entry = m_reader.entry(middle); entry && entry->firstPosition < position) {
            before = std::move(entry);
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    goToStart();
    while (before && before->keyframe.chunk > 0 && !startAt(before->keyframe)) {
        before = m_reader.entry(before->keyframe.chunk - 1);
    }
    if (!stateKeys.empty() && !keyframeHasState(stateKeys)) {
        goToStart();
    }
    m_startChunk = m_nextChunk;
}

const RecordedStep* RecordingCursor::next()
{
    while (m_step == m_chunk.steps.size()) {
        if (!readNextChunk()) {
            return nullptr;
        }
    }
    const RecordedStep& step = m_chunk.steps[m_step++];
    m_readings = step.sharesReadings ? m_readingsToShare : m_chunk.readings.view().subspan(m_offset, step.count);
    m_readingsToShare = step.count > 0 ? m_readings : m_readingsToShare;
    m_offset += step.ownReadings();
    if (step.location && namesAStation(step.kind)) {
        m_locations.resize(m_names.size());
        m_locations[step.station] = step.location;
    }
    m_location =
        namesAStation(step.kind) && step.station < m_locations.size() ? m_locations[step.station] : std::nullopt;
    m_outputs = std::span(m_chunk.outputs).subspan(m_outputOffset, step.hasOutputs ? m_chunk.outputNames.size() : 0);
    m_outputOffset += m_outputs.size();
    m_updatesPassed += step.countsAsUpdate() ? 1 : 0;
    return &step;
}

std::optional<Attachment> RecordingCursor::attachment()
{
    const RecordedStep& step = m_chunk.steps[m_step - 1];
    std::optional<Attachment> found = m_reader.attachment(step);
    if (step.kind == StepKind::AnalysisState) {
        m_stateIsLost = !found;
    }
    return found;
}

bool RecordingCursor::readNextChunk()
{
    if (m_nextChunk >= m_reader.progress().chunks) {
        return false;
    }
    m_step = m_offset = m_outputOffset = 0;
    if (std::exchange(m_needsFirstState, false)) {
        const std::optional<ChunkEntry> first = m_reader.entry(m_nextChunk);
        if (!first || !startAt(first->keyframe)) {
            skipDamage();
        }
    } else if (!m_reader.readChunk(m_nextChunk++, m_chunk) || !takeNames()) {
        skipDamage();
    } else if (m_stateIsLost) {
        prependKeyframeState(m_nextChunk - 1);
    }
    return true;
}

/// Does nothing unless a keyframe lies just before this chunk. The fleet is already the keyframe's.
void RecordingCursor::prependKeyframeState(std::uint64_t chunk)
{
    const std::optional<ChunkEntry> entry = m_reader.entry(chunk);
    Chunk keyframe;
    if (entry && entry->keyframe.chunk == chunk && m_reader.readKeyframe(entry->keyframe, keyframe) &&
        endsWithAnalysisState(keyframe)) {
        m_chunk.steps.insert(m_chunk.steps.begin(), keyframe.steps.back());
    }
}

void RecordingCursor::skipDamage()
{
    const RecordingProgress& progress = m_reader.progress();
    const std::uint64_t firstLost = m_updatesPassed + 1;
    m_chunk = {};
    bool resumed = false;
    for (std::uint64_t chunk = m_nextChunk; chunk < progress.chunks && !resumed; ++chunk) {
        const std::optional<ChunkEntry> entry = m_reader.entry(chunk);
        resumed = entry && entry->keyframe.chunk == chunk && startAt(entry->keyframe);
    }
    if (!resumed) {
        m_nextChunk = progress.chunks;
        m_updatesPassed = progress.updates;
    }
    const std::uint64_t lost = m_updatesPassed + 1 - std::min(firstLost, m_updatesPassed + 1);
    if (!resumed && m_reader.hasLostCount()) {
        m_onLoss(fmt::format("it is damaged or cut short: all updates from {} on are lost", firstLost), lost);
        return;
    }
    m_onLoss(lost == 0 ? "it is damaged or cut short, in a part without updates"
                       : fmt::format("it is damaged or cut short: updates {} to {} of {} are lost", firstLost,
                                     m_updatesPassed, progress.updates),
             lost);
}

} // namespace tidemark
