#include "engine/fleet/kept_readings.h"

#include "engine/fleet/close_gaps.h"

#include <algorithm>
#include <utility>

namespace tidemark {

void KeptReadings::keep(const Batch& batch)
{
    const std::scoped_lock lock(*m_mutex);
    for (std::uint32_t i = 0; i < batch.updates.size(); ++i) {
        const StationId id = batch.updates[i].station;
        if (id >= m_lastUpdates.size()) {
            m_lastUpdates.resize(id + 1);
        }
        m_lastUpdates[id] = i;
    }
    m_buffers.resize(std::max(m_buffers.size(), m_lastUpdates.size()));
    for (std::uint32_t i = 0; i < batch.updates.size(); ++i) {
        if (const UpdateHeader& update = batch.updates[i]; m_lastUpdates[update.station] == i) {
            const WindowView* const window = batch.windowOf(update);
            keepWindow(update.station, window);
            copyIn(update.station, window != nullptr ? Readings() : batch.readingsOf(update));
        }
    }
    widenTo(batch.readings.width());
}

void KeptReadings::keepWindow(StationId id, const WindowView* window)
{
    if (window != nullptr) {
        m_windows.resize(std::max<std::size_t>(m_windows.size(), id + 1));
        m_windows[id] = {window->tape, window->readings};
    } else if (id < m_windows.size()) {
        m_windows[id] = {};
    }
}

void KeptReadings::copyIn(StationId id, Readings readings)
{
    ReadingBuffer& kept = m_buffers[id];
    constexpr std::size_t spareBytes = 1024;
    if (kept.width() != readings.width() ||
        kept.heldBytes() > 4 * readings.bytes().size() + (readings.empty() ? 0 : spareBytes)) {
        kept = {};
    }
    kept.assign(readings);
}

void KeptReadings::set(StationId id, ReadingBuffer readings)
{
    m_buffers.resize(std::max<std::size_t>(m_buffers.size(), id + 1));
    widenTo(readings.width());
    m_buffers[id] = std::move(readings);
}

void KeptReadings::renumber(std::span<const StationId> oldIds)
{
    closeGaps(m_buffers, oldIds);
    closeGaps(m_windows, oldIds);
    m_lastUpdates.clear();
}

Readings KeptReadings::of(StationId id) const
{
    if (id < m_windows.size() && m_windows[id].tape) {
        return m_windows[id].readings;
    }
    return id < m_buffers.size() ? m_buffers[id].view() : Readings();
}

ReadingBuffer KeptReadings::copyOf(StationId id) const
{
    const std::scoped_lock lock(*m_mutex);
    return ReadingBuffer(of(id));
}

} // namespace tidemark
