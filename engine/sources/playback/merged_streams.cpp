#include "engine/sources/playback/merged_streams.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

/// The values of a station's check are readings. A rule's may be anything, so it stays as the rule's own limit does.
void convertAlert(Alert& alert, const UnitConversion& conversion)
{
    for (Alert::Case& one : alert.cases) {
        one.value = alert.byRule || alert.isAboutTidemark() ? one.value : conversion(one.value);
    }
    alert.message += " (as recorded, with readings in " + std::string(conversion.from().symbol()) + ')';
}

} // namespace

MergedStreams::MergedStreams(const Streams& streams, SourceOutput& output, std::vector<std::size_t> windows,
                             std::vector<Conversions> conversions)
    : m_streams(streams), m_output(output), m_numbers(streams.size()), m_conversions(std::move(conversions)),
      m_windowLengths(std::move(windows))
{
    m_conversions.resize(streams.size());
    m_windowLengths.resize(streams.size());
    m_hasOutputs = std::ranges::any_of(streams, [](const auto& stream) { return !stream->outputNames().all.empty(); });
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
    m_others = {};
    m_hasFirst = false;
    m_windows = {};
    m_current.reset();
    m_changedReadings.reset();
    m_window = nullptr;
    m_toWithdraw.clear();
    m_numbers.assign(m_streams.size(), {});
    m_started = false;
}

std::vector<Alert> MergedStreams::alertsBeforeStart(std::size_t most) const
{
    return isOnePlainStream() ? m_streams.front()->alertsBeforeStart(most) : std::vector<Alert>();
}

/// Replaces the earliest step with the next of all streams.
void MergedStreams::advance()
{
    if (const std::optional<SourceStep> step = m_streams[m_first.stream]->next()) {
        m_first.step = *step;
        if (m_others.empty() || m_others.top() > m_first) {
            return;
        }
        m_others.push(m_first);
    }
    takeFirstOfOthers();
}

void MergedStreams::takeFirstOfOthers()
{
    m_hasFirst = !m_others.empty();
    if (m_hasFirst) {
        m_first = m_others.top();
        m_others.pop();
    }
}

StationId MergedStreams::numberOf(const Pending& pending)
{
    const UpdateStream& stream = *m_streams[pending.stream];
    Numbers& numbers = m_numbers[pending.stream];
    if (const std::uint64_t numbering = stream.numbering(); std::exchange(numbers.numbering, numbering) != numbering) {
        numbers.ids.clear();
    }
    const StationId own = pending.step.station;
    if (own >= numbers.ids.size()) {
        numbers.ids.resize(own + 1, noStation);
    }
    if (numbers.ids[own] == noStation) {
        std::string name = stream.stationName(own);
        numbers.ids[own] = m_output.station(name);
        if (m_streams.size() > 1 && stream.mayReset()) {
            numbers.names.insert(std::move(name));
        }
    }
    return numbers.ids[own];
}

const SourceStep* MergedStreams::peek()
{
    if (m_current) {
        return &*m_current;
    }
    if (!std::exchange(m_started, true)) {
        for (std::size_t stream = 0; stream < m_streams.size(); ++stream) {
            if (const std::optional<SourceStep> step = m_streams[stream]->next()) {
                m_others.push({*step, stream});
            }
        }
        takeFirstOfOthers();
    }
    // Other streams or a sliding window change the groups, so the engine must work them out anew.
    const bool keepsGroups = m_streams.size() == 1 && m_windowLengths.front() == 0;
    while (m_toWithdraw.empty() && !keepsGroups && m_hasFirst &&
           (m_first.step.marks.forGroup || (m_streams.size() > 1 && m_first.step.kind == StepKind::Reset))) {
        if (m_first.step.marks.forGroup) {
            advance();
            continue;
        }
        const auto [reset, stream] = m_first;
        const Numbers numbers = std::exchange(m_numbers[stream], {});
        m_toWithdraw.assign(numbers.names.begin(), numbers.names.end());
        m_withdrawal = {reset.time, 0, 0, StepKind::Silent, reset.position};
        advance();
    }
    if (!m_toWithdraw.empty()) {
        m_current.emplace(m_withdrawal).station = m_output.station(m_toWithdraw.back());
        return &*m_current;
    }
    if (!m_hasFirst) {
        return nullptr;
    }
    const Pending& next = m_first;
    m_current = next.step;
    m_current->marks.forWholeFleet = next.step.marks.forWholeFleet && keepsGroups;
    if (namesAStation(next.step.kind)) {
        m_current->station = numberOf(next);
    }
    if (m_windowLengths[next.stream] > 0 && next.step.kind == StepKind::Update) {
        passThroughWindow(next.stream);
    } else if (!m_conversions[next.stream].empty() && namesAStation(next.step.kind)) {
        readOwn(next.stream);
        m_changedReadings = m_ownReadings.view();
        m_current->width = m_ownReadings.width();
    }
    return &*m_current;
}

std::string MergedStreams::stationName() const
{
    return m_toWithdraw.empty() ? m_streams[m_first.stream]->stationName(m_first.step.station) : m_toWithdraw.back();
}

/// A conversion may take a float32 out of its range, so the width is known only afterwards.
void MergedStreams::readOwn(std::size_t stream)
{
    read(m_ownReadings.resize(m_current->count, m_current->width));
    const Conversions& conversions = m_conversions[stream];
    if (const auto own =
            conversions.empty() ? conversions.end() : conversions.find(SeriesName::unpack(stationName()).variable);
        own != conversions.end()) {
        m_ownReadings.widen();
        own->second.apply(m_ownReadings.resize<double>(m_ownReadings.size()));
    }
    m_ownReadings.narrowIfTheyFit();
}

void MergedStreams::passThroughWindow(std::size_t stream)
{
    readOwn(stream);
    std::span<const std::size_t> identities = m_streams[stream]->identities();
    const std::size_t identity = identities.empty() ? identityOf({{}, {}, m_ownReadings}) : 0;
    identities = identities.empty() ? std::span(&identity, 1) : identities;
    m_windows.setLimits(m_output.limits());
    const SlidingWindows::Result result =
        m_windows.add({stationName(), m_current->time, identities, m_ownReadings}, m_windowLengths[stream]);
    m_changedReadings = result.readings;
    m_window = result.view;
    m_current->count = static_cast<std::uint32_t>(result.readings.size());
    m_current->width = result.readings.width();
}

void MergedStreams::read(ReadingRoom room)
{
    if (m_changedReadings) {
        room.fill(*m_changedReadings);
    } else if (room.size() > 0) {
        m_streams[m_first.stream]->read(room);
    }
}

std::optional<Attachment> MergedStreams::attachment()
{
    const auto& [step, stream] = m_first;
    std::optional<Attachment> found =
        step.kind == StepKind::Alert || isOnePlainStream() ? m_streams[stream]->attachment() : std::nullopt;
    if (found && !m_conversions[stream].empty()) {
        auto& alert = std::get<Alert>(*found);
        if (const auto own = m_conversions[stream].find(alert.variable); own != m_conversions[stream].end()) {
            convertAlert(alert, own->second);
        }
    }
    return found;
}

void MergedStreams::pop()
{
    m_current.reset();
    m_changedReadings.reset();
    m_window = nullptr;
    if (!m_toWithdraw.empty()) {
        m_toWithdraw.pop_back();
        return;
    }
    advance();
}

bool MergedStreams::renumberStations()
{
    const bool renumbered = m_output.renumberStations();
    if (renumbered) {
        for (Numbers& numbers : m_numbers) {
            numbers.ids.clear();
        }
        if (m_current && namesAStation(m_current->kind)) {
            m_current->station = m_output.station(stationName());
        }
    }
    return renumbered;
}

} // namespace tidemark
