#include "inlet.h"

#include "input_error.h"

#include <algorithm>
#include <utility>

namespace tidemark {

void Gathered::add(std::string_view station, std::optional<Time> time, std::span<const float> values, bool lasting)
{
    names += station;
    updates.push_back({time, names.size(), lasting ? values.data() : nullptr, values.size()});
    if (!lasting) {
        readings.insert(readings.end(), values.begin(), values.end());
    }
}

void Gathered::clear()
{
    updates.clear();
    names.clear();
    readings.clear();
    bytes = 0;
}

Inlet::Inlet(SourceOutput& output, std::string title, std::string advice, std::size_t window)
    : m_title(std::move(title)), m_window(window), m_output(output)
{
    m_info.advice = std::move(advice);
}

bool Inlet::stopping()
{
    if (const std::unique_lock lock(m_mutex, std::try_to_lock); lock && m_output.stopping()) {
        m_stopping = true;
    }
    return m_stopping;
}

void Inlet::deliver(const Gathered& gathered)
{
    const std::scoped_lock lock(m_mutex);
    m_output.receivedBytes(gathered.bytes);
    m_updates.clear(); // A fatal bad row leaves some.
    std::size_t nameStart = 0;
    const float* copied = gathered.readings.data();
    for (const Gathered::Update& update : gathered.updates) {
        const std::string_view name = std::string_view(gathered.names).substr(nameStart, update.nameEnd - nameStart);
        const float* const first =
            update.inPlace != nullptr ? update.inPlace : std::exchange(copied, copied + update.count);
        nameStart = update.nameEnd;
        // Neither another thread nor a clock that is set back may make an update older than the one before.
        m_lastArrival = std::max(m_lastArrival, gathered.arrivalTime);
        try {
            const LiveUpdate live{
                update.time.value_or(m_lastArrival), m_output.station(name), {first, update.count}, !update.time};
            if (hasWindow()) {
                passThroughWindow(live, update.identity, gathered.arrived);
            } else {
                m_updates.push_back(live);
            }
        } catch (const BadRow& bad) {
            m_output.skipped(m_title + ": " + bad.what());
        }
    }
    sendUpdates(gathered.arrived);
    m_stopping = m_stopping || m_output.stopping();
}

void Inlet::passThroughWindow(LiveUpdate update, std::size_t identity, Instant arrived)
{
    if (update.time <= m_lastArrival + furthestAhead) { // Others will be dropped.
        update.readings = m_windows.add(update.station, update.stampedHere ? std::nullopt : std::optional(update.time),
                                        identity, update.readings, m_window);
    }
    if (m_windowed.size() + update.readings.size() > m_windowed.capacity()) {
        sendUpdates(arrived);
        m_windowed.reserve(std::max<std::size_t>(update.readings.size(), std::size_t{1} << 18));
    }
    m_windowed.insert(m_windowed.end(), update.readings.begin(), update.readings.end());
    update.readings = std::span(m_windowed).last(update.readings.size());
    m_updates.push_back(update);
}

void Inlet::sendUpdates(Instant arrived)
{
    m_output.sendAll(m_updates, arrived);
    m_delivered += m_updates.size();
    m_updates.clear();
    m_windowed.clear();
}

void Inlet::note(const std::string& message)
{
    const std::scoped_lock lock(m_mutex);
    m_output.note(m_title + ": " + message);
}

void Inlet::describe(const Layout& layout)
{
    const std::scoped_lock lock(m_mutex);
    for (const std::string& note : layout.notes) {
        if (std::ranges::count(m_info.layout.notes, note) == 0) {
            m_output.note(m_title + ": " + note);
        }
    }
    m_info.layout = layout;
    m_output.opened(m_info);
}

void Inlet::skipped(const std::string& message)
{
    const std::scoped_lock lock(m_mutex);
    m_output.skipped(message);
}

void Inlet::missing(std::size_t readings)
{
    const std::scoped_lock lock(m_mutex);
    m_output.missing(readings);
}

void Inlet::dropped(std::uint64_t updates, const std::string& cause)
{
    const std::scoped_lock lock(m_mutex);
    m_output.lost(updates);
    m_output.link(LinkNews::Trouble, cause);
}

void Inlet::tell(LinkNews kind, const std::string& text)
{
    const std::scoped_lock lock(m_mutex);
    if (kind != LinkNews::Up) {
        m_isDown = m_isDown || kind == LinkNews::Down;
        m_output.link(kind, text);
        return;
    }
    const bool wasDown = std::exchange(m_isDown, false);
    if (!std::exchange(m_wasUp, true)) {
        m_output.opened(m_info);
        m_output.link(kind, text);
    } else if (wasDown) {
        m_output.link(kind, text.starts_with("connected") ? "re" + text : "reconnected, and " + text);
    }
}

void Inlet::fail(std::exception_ptr failure)
{
    m_stopping = true;
    const std::scoped_lock lock(m_mutex);
    m_failure = m_failure ? m_failure : std::move(failure);
}

void Inlet::rethrowFailure() const
{
    const std::scoped_lock lock(m_mutex);
    if (m_failure) {
        std::rethrow_exception(m_failure);
    }
}

} // namespace tidemark
