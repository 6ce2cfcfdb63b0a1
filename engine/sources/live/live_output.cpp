#include "engine/sources/live/live_output.h"

#include <algorithm>
#include <utility>

namespace tidemark {

void GatheredUpdates::add(std::string_view station, std::optional<Time> time, std::span<const float> values,
                          bool inPlace)
{
    names += station;
    nameEnds.push_back(names.size());
    updates.push_back({.time = time.value_or(Time()),
                       .count = static_cast<std::uint32_t>(values.size()),
                       .stampedOnArrival = !time,
                       .received = inPlace ? values.data() : nullptr});
    if (!inPlace) {
        readings.insert(readings.end(), values.begin(), values.end());
    }
}

void GatheredUpdates::clear()
{
    nameEnds.clear();
    identities.clear();
    updates.clear();
    names.clear();
    readings.clear();
    bytes = 0;
}

LiveOutput::LiveOutput(SourceOutput& output, std::string title, std::string advice, std::size_t slidingWindowLength)
    : m_title(std::move(title)), m_slidingWindowLength(slidingWindowLength), m_unitTurn(output.unitTurn()), m_output(output)
{
    m_info.advice = std::move(advice);
}

bool LiveOutput::stopping()
{
    if (const std::unique_lock lock(m_mutex, std::try_to_lock); lock && m_output.stopping()) {
        m_stopping = true;
    }
    return m_stopping;
}

void LiveOutput::deliver(const GatheredUpdates& gathered)
{
    const std::scoped_lock lock(m_mutex);
    m_output.report(ReceivedBytes{gathered.bytes});
    if (m_delivered == 0 && !gathered.updates.empty()) {
        m_unitTurn.pass();
    }
    m_output.renumberStations();
    if (hasSlidingWindow()) {
        m_slidingWindows.setLimits(m_output.limits());
    }
    std::size_t nameStart = 0;
    const float* copied = gathered.readings.data();
    for (std::size_t i = 0; i < gathered.updates.size(); ++i) {
        SourceStep update = gathered.updates[i];
        const std::string_view name =
            std::string_view(gathered.names).substr(nameStart, gathered.nameEnds[i] - nameStart);
        nameStart = gathered.nameEnds[i];
        if (update.received == nullptr) {
            update.received = std::exchange(copied, copied + update.count);
        }
        // Arrival times must not go back, though other threads deliver too and the machine's clock can be set back.
        m_lastArrival = std::max(m_lastArrival, gathered.arrivalTime);
        if (update.stampedOnArrival) {
            update.time = update.position = m_lastArrival;
        }
        update.station = m_output.station(name);
        if (update.kind == StepKind::Reset) {
            m_slidingWindows = {};
            m_slidingWindows.setLimits(m_output.limits());
        }
        if (hasSlidingWindow()) {
            passThroughSlidingWindow(update, name, gathered.identities[i], gathered.arrived);
        } else {
            m_updates.push_back(update);
        }
    }
    sendUpdates(gathered.arrived);
    m_stopping = m_stopping || m_output.stopping();
}

void LiveOutput::passThroughSlidingWindow(SourceStep update, std::string_view name, std::size_t identity,
                                          Instant arrived)
{
    std::span<const float> readings = update.receivedReadings();
    // The engine will drop an update that is stamped further ahead, so it must not enter the sliding window.
    if (update.time <= m_lastArrival + furthestAhead) {
        const std::optional<Time> time = update.stampedOnArrival ? std::nullopt : std::optional(update.time);
        const SlidingWindows::Result window = m_slidingWindows.add(
            {name, time, {&identity, 1}, readings, m_lastArrival, update.marks.catchingUp}, m_slidingWindowLength);
        readings = window.readings;
        update.order = window.order;
    }
    // The updates so far point into m_slidingReadings, so they are sent before it grows.
    if (m_slidingReadings.size() + readings.size() > m_slidingReadings.capacity()) {
        sendUpdates(arrived);
        m_slidingReadings.reserve(std::max<std::size_t>(readings.size(), std::size_t{1} << 18));
    }
    m_slidingReadings.insert(m_slidingReadings.end(), readings.begin(), readings.end());
    update.received = std::span(m_slidingReadings).last(readings.size()).data();
    update.count = static_cast<std::uint32_t>(readings.size());
    m_updates.push_back(update);
}

void LiveOutput::sendUpdates(Instant arrived)
{
    m_output.sendReceived(m_updates, arrived);
    m_delivered += m_updates.size();
    m_updates.clear();
    m_slidingReadings.clear();
}

void LiveOutput::describe(const Layout& layout)
{
    const std::scoped_lock lock(m_mutex);
    for (const std::string& note : layout.notes) {
        if (std::ranges::count(m_info.layout.notes, note) == 0) {
            m_output.report(SourceNote{m_title + ": " + note});
        }
    }
    m_info.layout = layout;
    takeLeadingUnit();
    m_output.report(m_info);
}

void LiveOutput::describeUnit()
{
    const std::scoped_lock lock(m_mutex);
    if (takeLeadingUnit()) {
        m_output.report(m_info);
    }
}

/// True if that changes the layout.
bool LiveOutput::takeLeadingUnit()
{
    const Unit unit = m_unitTurn.unit();
    return unit && std::exchange(m_info.layout.unit, unit.symbol()) != unit.symbol();
}

void LiveOutput::report(const SourceEvent& event)
{
    const std::scoped_lock lock(m_mutex);
    m_output.report(event);
}

void LiveOutput::dropped(std::uint64_t updates, const std::string& cause)
{
    const std::scoped_lock lock(m_mutex);
    m_output.report(LostUpdates{updates});
    m_output.report(LinkEvent{LinkEventKind::Trouble, cause});
}

void LiveOutput::reportLink(LinkEventKind kind, const std::string& text)
{
    const std::scoped_lock lock(m_mutex);
    if (kind != LinkEventKind::Up) {
        m_isDown = m_isDown || kind == LinkEventKind::Down;
        m_output.report(LinkEvent{kind, text});
        return;
    }
    const bool wasDown = std::exchange(m_isDown, false);
    if (!std::exchange(m_wasUp, true)) {
        m_output.report(m_info);
        m_output.report(LinkEvent{kind, text});
    } else if (wasDown) {
        m_output.report(LinkEvent{kind, text.starts_with("connected") ? "re" + text : "reconnected, and " + text});
    }
}

void LiveOutput::fail(std::exception_ptr failure)
{
    m_stopping = true;
    const std::scoped_lock lock(m_mutex);
    m_failure = m_failure ? m_failure : std::move(failure);
}

void LiveOutput::rethrowFailure() const
{
    const std::scoped_lock lock(m_mutex);
    if (m_failure) {
        std::rethrow_exception(m_failure);
    }
}

} // namespace tidemark
