#include "engine/recording/recorder.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

constexpr std::size_t chunkBytes = std::size_t{1} << 20;
constexpr std::size_t overviewPointsPerChunk = 256;

/// The result bounds what a seek must read and what damage can cost. Keyframes stay under a ninth of the file.
std::uint64_t bytesBetweenKeyframes(const AppliedBatch& applied, std::uint64_t analysisBytes, std::uint64_t bytesSoFar)
{
    const std::uint64_t stateBytes = analysisBytes + applied.results.counts.back() * sizeof(float) +
                                     applied.fleet.names().size() * sizeof(RecordedStep);
    return std::max(std::min<std::uint64_t>(bytesSoFar / 4, 4 * chunkBytes), 8 * stateBytes);
}

} // namespace

Recorder::Recorder(const std::string& path, bool replace, RecordingSettings settings, const Fleet& fleet,
                   double startSeconds, std::function<AnalysisState()> saveAnalysis, const Clock& clock)
    : m_path(path), m_settings(std::move(settings)), m_writer(path, replace, m_settings, clock),
      m_startSeconds(startSeconds), m_saveAnalysis(std::move(saveAnalysis))
{
    const auto fromMedian = [this](std::size_t q) {
        return std::abs(m_settings.quantiles.level(q) - Quantiles::whole / 2.0);
    };
    for (std::size_t q = 0; q < m_settings.quantiles.size(); ++q) {
        m_medianQuantile = fromMedian(q) < fromMedian(m_medianQuantile) ? q : m_medianQuantile;
    }
    if (fleet.clock()) {
        advanceTo(*fleet.clock());
        addFleetState(fleet);
    }
}

StationId Recorder::numberOf(StationId station, const Fleet& fleet)
{
    while (station >= m_numberOfId.size()) {
        const std::string& name = fleet.names()[static_cast<StationId>(m_numberOfId.size())];
        const auto [entry, isNew] = m_numbers.try_emplace(name, static_cast<StationId>(m_numbers.size()));
        if (isNew) {
            m_newNames.push_back(name);
        }
        m_numberOfId.push_back(entry->second);
    }
    return m_numberOfId[station];
}

/// The position advances with the data's clock, but stays where it is when that clock goes back.
void Recorder::advanceTo(Time dataClock)
{
    const Time last = *toTime({2261, 12, 31});
    if (!m_dataClock) {
        m_position = std::max(m_position.value_or(dataClock), dataClock);
    } else {
        *m_position += std::min(elapsed(*m_dataClock, dataClock), std::max(elapsed(*m_position, last), Duration(0)));
    }
    m_dataClock = dataClock;
}

void Recorder::add(Chunk& chunk, StepKind kind, Time time, StationId number, std::span<const float> readings)
{
    RecordedStep& step = chunk.steps.emplace_back();
    step.time = time;
    step.position = *m_position;
    step.station = number;
    step.count = readings.size() & 0xff'ffffU;
    step.kind = kind;
    chunk.readings.insert(chunk.readings.end(), readings.begin(), readings.end());
}

void Recorder::applied(const AppliedBatch& applied)
{
    m_updates += std::ranges::count_if(applied.steps, &Step::isUpdate);
    if (m_failed || applied.steps.empty()) {
        return;
    }
    auto alert = applied.findings.alerts.begin();
    for (std::size_t i = 0; i < applied.steps.size(); ++i) {
        const Step& step = applied.steps[i];
        const UpdateHeader& update = applied.batch.updates[i];
        if (step.isUpdate() || m_dataClock || !m_position) {
            advanceTo(step.clock);
        }
        add(m_chunk, step.isUpdate() ? StepKind::Update : StepKind::Silent, step.time,
            numberOf(update.station, applied.fleet), applied.batch.readingsOf(update));
        if (step.isUpdate()) {
            m_medians.push_back({*m_position, applied.results.quantiles(i)[m_medianQuantile]});
        }
        for (; alert != applied.findings.alerts.end() && alert->first == i; ++alert) {
            alerted(alert->second);
        }
        // The first chunks are small, so that a file that ends early, as on a full disk, still holds some.
        if (m_chunk.bytes() >= std::clamp<std::uint64_t>(m_bytes / 4, chunkBytes / 64, chunkBytes)) {
            queueChunk();
        }
    }
    if (m_bytes - m_bytesAtKeyframe > bytesBetweenKeyframes(applied, m_analysisStateBytes, m_bytes)) {
        addKeyframe(applied.fleet);
    }
}

void Recorder::restored(const Fleet& fleet)
{
    m_numberOfId.clear();
    m_dataClock.reset();
    if (m_failed) {
        return;
    }
    if (m_position) {
        add(m_chunk, StepKind::Reset, *m_position, 0, {});
    }
    if (fleet.clock()) {
        advanceTo(*fleet.clock());
        addFleetState(fleet);
    }
}

void Recorder::alerted(const Alert& alert)
{
    if (m_position && !m_failed) {
        add(m_chunk, StepKind::Alert, alert.time(), m_writer.addAlert(alert), {});
    }
}

void Recorder::analysisStateChanged()
{
    if (m_position && !m_failed) {
        addAnalysisState(m_chunk);
    }
}

void Recorder::addAnalysisState(Chunk& chunk)
{
    AnalysisState analysis = m_saveAnalysis();
    m_analysisStateBytes = analysis.state.size();
    if (!analysis.keys.empty()) {
        add(chunk, StepKind::AnalysisState, *m_position, m_writer.addAnalysisState(std::move(analysis)), {});
    }
}

void Recorder::addFleetState(const Fleet& fleet)
{
    for (StationId id = 0; id < fleet.names().size(); ++id) {
        add(m_chunk, StepKind::Silent, fleet.station(id).lastTime, numberOf(id, fleet), fleet.station(id).readings);
        if (m_chunk.bytes() >= chunkBytes) {
            queueChunk();
        }
    }
    addAnalysisState(m_chunk);
}

void Recorder::addKeyframe(const Fleet& fleet)
{
    queueChunk();
    m_bytesAtKeyframe = m_bytes;
    Chunk part;
    for (StationId id = 0; id < fleet.names().size(); ++id) {
        add(part, StepKind::Silent, fleet.station(id).lastTime, numberOf(id, fleet), fleet.station(id).readings);
        if (part.bytes() >= chunkBytes && id + 1 < fleet.names().size()) {
            m_writer.addKeyframePart(std::exchange(part, {}));
        }
    }
    addAnalysisState(part);
    m_writer.addKeyframePart(std::move(part));
}

void Recorder::queueChunk()
{
    if (m_chunk.steps.empty()) {
        return;
    }
    std::vector<OverviewPoint> overview;
    // The overview of a long recording is drawn from many chunks, so later chunks need only a few points each.
    const std::size_t points = m_bytes < 8 * chunkBytes ? overviewPointsPerChunk : overviewPointsPerChunk / 8;
    const std::size_t stride = 1 + m_medians.size() / points;
    for (std::size_t i = stride - 1; i < m_medians.size(); i += stride) {
        overview.push_back(m_medians[i]);
    }
    m_medians.clear();
    m_bytes += m_chunk.bytes();

    Chunk next;
    next.steps.reserve(m_chunk.steps.size() * 9 / 8);
    next.readings.reserve(m_chunk.readings.size() * 9 / 8);
    m_writer.addChunk(std::exchange(m_newNames, {}), std::exchange(m_chunk, std::move(next)), std::move(overview));
}

void Recorder::sampled(TimingSample sample)
{
    queueChunk();
    sample.startSeconds -= m_startSeconds;
    sample.endSeconds -= m_startSeconds;
    for (SlowUpdate& slow : sample.slowest) {
        slow.seconds -= m_startSeconds;
    }
    m_writer.addTiming(std::move(sample));
    m_failed = !m_writer.status().error.empty();
}

void Recorder::setSettings(const RecordingSettings& settings)
{
    if (settings != m_settings) {
        m_settings = settings;
        m_writer.setSettings(settings);
    }
}

void Recorder::close()
{
    queueChunk();
    m_writer.close();
    m_closed = true;
}

RecordingStatus Recorder::status() const
{
    const RecordingWriter::Status written = m_writer.status();
    RecordingStatus status{
        m_path, !m_closed && written.error.empty(), written.updates, written.bytes, written.commits, 0, {}};
    if (!written.error.empty()) {
        status.lost = m_updates - written.updates;
        status.error =
            fmt::format("recording to {} has stopped: {}. The file holds the first {} updates and can be replayed",
                        m_path, written.error, written.updates);
    }
    return status;
}

} // namespace tidemark
