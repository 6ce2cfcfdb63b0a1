#include "engine/recording/recorder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tidemark {
namespace {

constexpr std::size_t chunkBytes = std::size_t{1} << 20;
constexpr std::size_t overviewPointsPerChunk = 256;

/// The result bounds what a seek must read and what damage can cost. Keyframes stay under a ninth of the file.
std::uint64_t bytesBetweenKeyframes(std::uint64_t stateBytes, std::uint64_t bytesSoFar)
{
    return std::max(std::min<std::uint64_t>(bytesSoFar / 16, 4 * chunkBytes), 8 * stateBytes);
}

/// An empty chunk whose names go on from this one's.
Chunk chunkAfter(const Chunk& chunk)
{
    Chunk next;
    next.firstStation = chunk.firstStation + static_cast<StationId>(chunk.nameLengths.size());
    next.steps.reserve(chunk.steps.size() * 9 / 8);
    next.readings.reserve(chunk.readings.size() * 9 / 8, chunk.readings.width());
    next.outputNames = chunk.outputNames;
    next.outputs.reserve(chunk.outputs.size() * 9 / 8);
    return next;
}

StationId numberNewStation(Chunk& chunk, std::string_view name)
{
    chunk.addName(name);
    return chunk.firstStation + static_cast<StationId>(chunk.nameLengths.size() - 1);
}

/// The expiries that an update causes come before it, and already have its clock. Returns that update if it restarts
/// the clock.
const Step* restartAmong(std::span<const Step> steps)
{
    const auto cause = std::ranges::find_if(steps, [](const Step& step) { return step.kind != StepKind::Silent; });
    return cause != steps.end() && cause->marks.restartsClock ? &*cause : nullptr;
}

} // namespace

Recorder::Recorder(const std::string& path, bool replace, RecordingSettings settings, const Fleets& fleets,
                   double startSeconds, std::function<AnalysisState()> saveAnalysis, const Clock& clock)
    : m_path(path), m_settings(std::move(settings)), m_writtenSettings(m_settings),
      m_writer(std::make_unique<RecordingWriter>(path, replace, m_settings, clock)), m_clock(clock),
      m_startSeconds(startSeconds), m_saveAnalysis(std::move(saveAnalysis))
{
    findMedianQuantile();
    addFleetState(fleets);
}

Recorder::Recorder(std::unique_ptr<RecordingWriter> writer, const Continuation& from, const Fleets& fleets,
                   std::function<AnalysisState()> saveAnalysis, const Clock& clock)
    : m_settings(from.settings), m_writtenSettings(m_settings),
      m_settingsNumber(std::max<std::uint64_t>(from.progress.settings, 1) - 1),
      m_sampledUpdates(from.progress.updates > 0), m_writer(std::move(writer)), m_segmentBytes(from.segmentBytes),
      m_clock(clock), m_saveAnalysis(std::move(saveAnalysis)), m_position(from.timeline.position),
      m_dataClock(from.timeline.dataClock), m_firstPosition(m_position.value_or(Time())), m_firstInstant(clock.now()),
      m_leap(from.timeline.leap), m_age(from.timeline.age), m_longestJump(from.longestJump)
{
    findMedianQuantile();
    m_writer->putSettings(m_settingsNumber, m_settings);
    if (!m_position) {
        addFleetState(fleets);
        return;
    }
    addStartOfSegment(fleets);
    if (!from.hasTheFleets) {
        restored(fleets);
    } else if (const auto first = std::ranges::find_if(fleets.channels,
                                                       [](const auto& one) { return one.fleet->clock().has_value(); });
               first != fleets.channels.end()) {
        m_overviewChannel = static_cast<ChannelId>(first - fleets.channels.begin());
    }
}

void Recorder::findMedianQuantile()
{
    m_medianQuantile = 0;
    const auto fromMedian = [this](std::size_t q) {
        return std::abs(m_settings.quantiles.level(q) - Quantiles::whole / 2.0);
    };
    for (std::size_t q = 0; q < m_settings.quantiles.size(); ++q) {
        m_medianQuantile = fromMedian(q) < fromMedian(m_medianQuantile) ? q : m_medianQuantile;
    }
}

void Recorder::setSettings(const RecordingSettings& settings)
{
    m_settings = settings;
    findMedianQuantile();
}

/// The position advances with the data's clock, but stays where it is when that clock goes back.
void Recorder::advanceTo(Time dataClock)
{
    const Time last = *toTime({2261, 12, 31});
    if (!m_position) {
        m_position = m_firstPosition = dataClock;
        m_firstInstant = m_clock.now();
        for (RecordedStep& step : m_chunk.steps) {
            step.time = step.position = dataClock;
        }
    } else if (!m_dataClock) {
        m_position = std::max(*m_position, dataClock);
    } else if (dataClock > *m_dataClock) {
        m_age += std::min(elapsed(*m_dataClock, dataClock), m_longestJump);
        *m_position += std::min(elapsed(*m_dataClock, dataClock), std::max(elapsed(*m_position, last), Duration(0)));
    }
    m_dataClock = dataClock;
}

/// A jump away from a wrong clock is not time that passed. The positions before it are already written, so it is the
/// reader that closes the gap.
void Recorder::restartClockAt(Time dataClock)
{
    // Data that came much faster than real time is a history, whose dates are true.
    constexpr std::chrono::hours longestBacklog{1};
    if (m_position && dataClock > *m_position && m_leap.to == m_leap.from &&
        elapsed(m_firstPosition, *m_position) <= m_clock.now() - m_firstInstant + longestBacklog) {
        m_leap = {*m_position, dataClock};
    }
    m_dataClock.reset();
    advanceTo(dataClock);
}

std::string Recorder::Series::name() const
{
    const std::string_view groupName = group != nullptr ? std::string_view(*group) : std::string_view();
    return isRouted ? SeriesName{station, variable, groupName}.packed() : station;
}

void Recorder::addStep(RecordedStep step, const Series& series, Readings readings)
{
    m_numbered.resize(std::max<std::size_t>(m_numbered.size(), series.channel + 1));
    std::vector<Numbered>& ofChannel = m_numbered[series.channel];
    ofChannel.resize(std::max<std::size_t>(ofChannel.size(), series.id + 1));
    Numbered& known = ofChannel[series.id];
    if (known.number == noStation || known.group != series.group) {
        known = {numberNewStation(m_chunk, series.name()), series.group};
    }
    step.station = known.number;
    step.position = *m_position;
    if (step.location && std::exchange(known.location, step.location) == step.location) {
        step.location.reset();
    }
    step.sharesReadings = step.marks.forGroup && !readings.empty() && readings.size() == m_readingsToShare.size() &&
                          readings.bytes().data() == m_readingsToShare.bytes().data();
    m_readingsToShare = readings.empty() ? m_readingsToShare : readings;
    m_chunk.steps.push_back(step);
    if (!step.sharesReadings) {
        m_chunk.readings.append(readings);
    }
}

/// Gives a silent step for each station of each channel.
void Recorder::forEachState(const Fleets& fleets,
                            const std::function<void(RecordedStep, const Series&, Readings)>& visit) const
{
    const bool isRouted = static_cast<bool>(fleets.groupOf);
    for (ChannelId channel = 0; channel < fleets.channels.size(); ++channel) {
        const ChannelName& name = fleets.channels[channel].name;
        const Fleet& fleet = *fleets.channels[channel].fleet;
        const bool isGroup = !name.group.empty();
        for (StationId id = 0; id < fleet.names().size(); ++id) {
            if (fleet.isForgotten(id)) {
                continue;
            }
            const std::string& station = fleet.names()[id];
            const StationState& state = fleet.station(id);
            const Readings readings = fleet.readings().of(id);
            const std::string* const ownGroup = isRouted && !isGroup ? fleets.groupOf(station) : nullptr;
            visit({.time = state.lastTime,
                   .position = {},
                   .count = static_cast<std::uint32_t>(readings.size()),
                   .kind = StepKind::Silent,
                   .marks = {.live = state.live, .forWholeFleet = isRouted && !isGroup, .forGroup = isGroup},
                   .source = isInStore() ? state.source : 0,
                   .correctedTime = state.correctedTime,
                   .location = state.location},
                  {channel, id, station, name.variable, isGroup ? fleets.channels[channel].group : ownGroup, isRouted},
                  readings);
        }
    }
}

/// A chunk has one list of outputs.
void Recorder::setOutputNames(std::span<const std::string> names)
{
    if (!std::ranges::equal(names, m_chunk.outputNames)) {
        queueChunk();
        m_chunk.outputNames.assign(names.begin(), names.end());
    }
}

void Recorder::addOutputs(std::span<const double> row)
{
    if (std::ranges::any_of(row, [](double value) { return !std::isnan(value); })) {
        m_chunk.steps.back().hasOutputs = true;
        m_chunk.outputs.insert(m_chunk.outputs.end(), row.begin(), row.end());
    }
}

void Recorder::addControlStep(Chunk& chunk, StepKind kind, std::uint32_t id)
{
    const Time position = m_position.value_or(Time());
    chunk.steps.push_back({.time = position, .position = position, .station = id, .kind = kind});
}

void Recorder::applied(const AppliedBatch& applied)
{
    m_updates += std::ranges::count_if(applied.steps, &Step::countsAsUpdate);
    if (m_failed || applied.steps.empty()) {
        return;
    }
    const Time utcAtInstantZero = m_clock.utcNow() - m_clock.now().time_since_epoch();
    const std::size_t outputs = applied.findings.predictorColumns;
    setOutputNames(applied.findings.columns.last(outputs));
    m_readingsToShare = {};
    const Step* restart = nullptr;
    auto alert = applied.findings.alerts.begin();
    for (std::size_t i = 0; i < applied.steps.size(); ++i) {
        const Step& step = applied.steps[i];
        const UpdateHeader& update = applied.batch.updates[i];
        if (i == 0 || applied.steps[i - 1].kind != StepKind::Silent) {
            restart = restartAmong(applied.steps.subspan(i));
        }
        const bool isRouted = !applied.places.empty();
        if (restart != nullptr && step.clock == restart->clock && !step.marks.forGroup) {
            restartClockAt(step.clock);
        } else if (step.isUpdate() || m_dataClock || !m_position) { // One channel's clock may be behind another's.
            advanceTo(isRouted ? std::max(step.clock, m_dataClock.value_or(step.clock)) : step.clock);
        }
        addStep(
            {.time = step.time,
             .position = {},

             .count = update.count,
             .kind = step.kind,
             .marks = step.marks,
             .source = isInStore() && step.kind != StepKind::Silent ? applied.source : 0,
             .correctedTime = step.correctedTime,
             .arrival = step.isUpdate() && step.marks.live ? utcAtInstantZero + step.since.time_since_epoch() : Time(),
             .location = step.place()},
            {applied.channelOf(i), update.station, applied.stationOf(i), applied.channelNameOf(i).variable,
             isRouted ? applied.places[i].group : nullptr, isRouted},
            applied.batch.readingsOf(update));
        if (isRouted || i + 1 == applied.steps.size()) {
            noteStateBytes(applied, i);
        }
        m_chunk.hasWindows = m_chunk.hasWindows || applied.batch.windowOf(update) != nullptr;
        if (outputs > 0) {
            addOutputs(applied.predicted.subspan(i * outputs, outputs));
        }
        if (step.countsAsUpdate() && !m_overviewChannel) {
            m_overviewChannel = applied.channelOf(i);
        }
        if (step.isUpdate() && m_overviewChannel == applied.channelOf(i)) {
            m_updatePositions.push_back(*m_position);
            applied.results.quantiles(i).visit([this](auto all) { m_medians.add(all[m_medianQuantile]); });
        }
        for (; alert != applied.findings.alerts.end() && alert->first == i; ++alert) {
            alerted(alert->second);
        }
        // The first chunks are small, so that a file that ends early, as on a full disk, still holds some.
        const bool groupFollows =
            i + 1 < applied.steps.size() && applied.steps[i + 1].marks.forGroup && step.isUpdateOrWarmUp();
        if (!groupFollows && m_chunk.bytes() >= std::clamp<std::uint64_t>(grown() / 32, chunkBytes / 64, chunkBytes)) {
            queueChunk();
        }
    }
    m_keyframeSpacing = bytesBetweenKeyframes(stateBytes(), grown());
    const std::uint64_t since = m_bytes - m_bytesAtKeyframe;
    m_keyframeIsDue = since > m_keyframeSpacing;
    // The unfinished chunk is not counted, so without a least value the engine would wait after each of its batches.
    m_bytesUntilKeyframe = m_keyframeSpacing - std::min(since, m_keyframeSpacing / 4 * 3);
}

void Recorder::noteStateBytes(const AppliedBatch& applied, std::size_t step)
{
    const ChannelId channel = applied.channelOf(step);
    const FleetView& fleet = applied.places.empty() ? applied.fleet : applied.places[step].channel->fleet;
    const std::uint64_t bytes =
        applied.results.counts[step] * bytesPerReading(fleet.width()) + fleet.names().size() * sizeof(RecordedStep);
    m_bytesOfChannel.resize(std::max<std::size_t>(m_bytesOfChannel.size(), channel + 1));
    m_fleetBytes += bytes - std::exchange(m_bytesOfChannel[channel], bytes);
}

void Recorder::restored(const Fleets& fleets)
{
    m_bytesOfChannel.clear();
    m_fleetBytes = 0;
    m_overviewChannel.reset();
    m_numbered.clear();
    m_dataClock.reset();
    if (m_failed) {
        return;
    }
    if (m_position) {
        addControlStep(m_chunk, StepKind::Reset, 0);
    }
    addFleetState(fleets);
}

/// The recording's numbers start over too, so that a replay need not keep the names of forgotten stations.
void Recorder::fleetRenumbered()
{
    m_numbered.clear();
    if (!m_failed) {
        queueChunk();
        m_chunk.firstStation = 0;
    }
}

void Recorder::alerted(const Alert& alert)
{
    if (!m_failed) {
        addControlStep(m_chunk, StepKind::Alert, m_writer->addAlert(alert));
    }
}

void Recorder::analysisStateChanged()
{
    if (!m_failed) {
        addAnalysisState(m_chunk);
    }
}

/// A state without keys is recorded too: it says that the run had no forecast, checks or rules.
void Recorder::addAnalysisState(Chunk& chunk)
{
    AnalysisState analysis = m_saveAnalysis();
    m_analysisStateBytes = analysis.state.size();
    m_analysisStateId = m_writer->addAnalysisState(std::move(analysis));
    addControlStep(chunk, StepKind::AnalysisState, m_analysisStateId);
}

void Recorder::addFleetState(const Fleets& fleets)
{
    if (const std::optional<Time> clock = fleets.clock()) {
        advanceTo(*clock);
        forEachState(fleets, [this](const RecordedStep& step, const Series& series, Readings readings) {
            m_readingsToShare = {};
            addStep(step, series, readings);
            if (m_chunk.bytes() >= chunkBytes) {
                queueChunk();
            }
        });
    }
    addAnalysisState(m_chunk);
}

void Recorder::addKeyframe(const Fleets& fleets)
{
    queueChunk();
    m_keyframeIsDue = false;
    m_bytesUntilKeyframe = m_keyframeSpacing;
    m_bytesAtKeyframe = m_bytes;
    m_chunk.firstStation = 0;
    m_numbered.clear();

    Chunk part;
    forEachState(fleets, [&](RecordedStep step, const Series& series, Readings readings) {
        if (part.bytes() >= chunkBytes) {
            m_writer->addKeyframePart(std::exchange(part, chunkAfter(part)));
        }
        step.station = numberNewStation(part, series.name());
        step.position = *m_position;
        part.steps.push_back(step);
        part.readings.append(readings);
    });
    addAnalysisState(part);
    m_writer->addKeyframePart(std::move(part));
}

/// A keyframe is found through the chunk after it, so that gets a step at once. The step also gives a replay that comes
/// from the segment before the state of an analysis whose settings have changed in a restart.
void Recorder::addStartOfSegment(const Fleets& fleets)
{
    addKeyframe(fleets);
    addControlStep(m_chunk, StepKind::AnalysisState, m_analysisStateId);
}

void Recorder::queueChunk()
{
    if (m_chunk.steps.empty() || !m_position) {
        return;
    }
    std::vector<OverviewPoint> overview;
    // The overview of a long recording is drawn from many chunks, so later chunks need only a few points each.
    const std::size_t points = m_bytes < chunkBytes / 8 ? overviewPointsPerChunk : overviewPointsPerChunk / 8;
    const std::size_t leastStride = std::min<std::size_t>(m_medians.size(), isInStore() ? 8 : 1);
    const std::size_t stride = std::max(1 + m_medians.size() / points, leastStride);
    for (std::size_t i = stride - 1; i < m_medians.size(); i += stride) {
        overview.push_back({m_updatePositions[i], m_medians.value(i)});
    }
    m_updatePositions.clear();
    m_medians.clear();
    m_readingsToShare = {};
    m_bytes += m_chunk.bytes();
    m_writer->addChunk(std::exchange(m_chunk, chunkAfter(m_chunk)), std::move(overview), m_leap);
}

void Recorder::flush(bool hasUpdates)
{
    if (hasUpdates) {
        if (m_settings != m_writtenSettings) {
            m_settingsNumber += m_sampledUpdates ? 1 : 0;
            m_writtenSettings = m_settings;
            m_writer->putSettings(m_settingsNumber, m_settings);
        }
        m_sampledUpdates = true;
    }
    queueChunk();
    m_failed = !m_writer->status().error.empty();
}

void Recorder::sampled(TimingSample sample)
{
    flush(sample.latency.count > 0);
    sample.startSeconds -= m_startSeconds;
    sample.endSeconds -= m_startSeconds;
    for (SlowUpdate& slow : sample.slowest) {
        slow.seconds -= m_startSeconds;
    }
    m_writer->addTiming(std::move(sample));
}

void Recorder::close()
{
    queueChunk();
    m_writer->close();
    m_closed = true;
}

RecordingStatus Recorder::status() const
{
    const RecordingWriter::Status written = m_writer->status();
    RecordingStatus status{
        m_path, !m_closed && written.error.empty(), written.updates, written.bytes, written.commits, 0, {}};
    if (!written.error.empty()) {
        status.lost = m_updates - written.updates;
        status.error = fmt::format("recording to {} has stopped: {}", m_path, written.error);
        if (written.updates > 0) {
            status.error += fmt::format(". The file holds the first {} updates and can be replayed", written.updates);
        }
    }
    return status;
}

} // namespace tidemark
