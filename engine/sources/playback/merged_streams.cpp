#include "engine/sources/playback/merged_streams.h"

#include <utility>

namespace tidemark {

MergedStreams::MergedStreams(const Streams& streams, SourceOutput& output, std::vector<std::size_t> windows)
    : m_streams(streams), m_output(output), m_ids(streams.size()), m_windowLengths(std::move(windows))
{
    m_windowLengths.resize(streams.size());
}

void MergedStreams::rewind(Time position, const std::vector<std::string>& stateKeys)
{
    for (const std::unique_ptr<UpdateStream>& stream : m_streams) {
        // A keyframe cannot say which of two streams was the last to update a station that they share, nor what
        // a sliding window held.
        const Time from = isOnePlainStream() ? position : Time::min();
        if (stateKeys.empty()) {
            stream->rewind(from);
        } else {
            stream->rewindWithState(from, stateKeys);
        }
    }
    m_queue = {};
    m_windows = {};
    m_windowed.reset();
    m_withdrawals.clear();
    m_ids.assign(m_streams.size(), {});
    m_started = false;
}

void MergedStreams::advance(std::size_t stream)
{
    std::optional<SourceStep> step = m_streams[stream]->next();
    if (!step) {
        return;
    }
    if (namesAStation(step->kind)) {
        std::vector<StationId>& ids = m_ids[stream];
        if (step->station >= ids.size()) {
            ids.resize(step->station + 1, maxStations);
        }
        if (ids[step->station] == maxStations) {
            ids[step->station] = m_output.station(m_streams[stream]->stationName(step->station));
        }
        step->station = ids[step->station];
    }
    m_queue.push({*step, stream});
}

const SourceStep* MergedStreams::peek()
{
    if (!m_started) {
        m_started = true;
        for (std::size_t stream = 0; stream < m_streams.size(); ++stream) {
            advance(stream);
        }
    }
    while (m_withdrawals.empty() && m_streams.size() > 1 && !m_queue.empty() &&
           m_queue.top().step.kind == StepKind::Reset) {
        const auto [reset, stream] = m_queue.top();
        for (const StationId station : std::exchange(m_ids[stream], {})) {
            if (station != maxStations) {
                m_withdrawals.push_back({reset.time, station, 0, StepKind::Silent, reset.position});
            }
        }
        m_queue.pop();
        advance(stream);
    }
    if (!m_withdrawals.empty()) {
        return &m_withdrawals.back();
    }
    return m_queue.empty() ? nullptr : &throughWindow(m_queue.top());
}

const SourceStep& MergedStreams::throughWindow(const Pending& pending)
{
    const auto& [step, stream] = pending;
    if (m_windowLengths[stream] == 0 || step.kind != StepKind::Update) {
        return step;
    }
    if (!m_windowed) {
        m_ownReadings.resize(step.count);
        read(m_ownReadings);
        const std::span<const std::size_t> identities = m_streams[stream]->identities();
        const std::size_t identity = identities.empty() ? identityOf({{}, {}, m_ownReadings}) : identities.front();
        const std::size_t length = m_windowLengths[stream];
        m_windowReadings = identities.size() > 1
                               ? m_windows.addEach(step.station, step.time, identities, m_ownReadings, length)
                               : m_windows.add(step.station, step.time, identity, m_ownReadings, length);
        m_windowed = step;
        m_windowed->count = static_cast<std::uint32_t>(m_windowReadings.size());
    }
    return *m_windowed;
}

void MergedStreams::read(std::span<float> readings)
{
    if (m_windowed) {
        std::ranges::copy(m_windowReadings, readings.begin());
    } else if (!readings.empty()) {
        m_streams[m_queue.top().stream]->read(readings);
    }
}

std::optional<Attachment> MergedStreams::attachment()
{
    const auto& [step, stream] = m_queue.top();
    return step.kind == StepKind::Alert || isOnePlainStream() ? m_streams[stream]->attachment() : std::nullopt;
}

void MergedStreams::pop()
{
    if (!m_withdrawals.empty()) {
        m_withdrawals.pop_back();
        return;
    }
    m_windowed.reset();
    const std::size_t stream = m_queue.top().stream;
    m_queue.pop();
    advance(stream);
}

} // namespace tidemark
