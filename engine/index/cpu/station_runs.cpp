#include "engine/index/cpu/station_runs.h"

#include "engine/index/cpu/sort_readings.h"

#include <cstring>

namespace tidemark {

template <class Key>
void StationRuns<Key>::makeRoom(std::size_t stations, std::size_t held, std::size_t runs, std::size_t readings,
                                Footprint& footprint)
{
    m_current.resize(stations);
    m_endedWindows.clear();
    const std::size_t incoming = readings + runs * headerSize;
    const std::size_t live = held + std::min(stations, held) * headerSize;
    // The extra eighth bounds how much compaction moves for each reading appended.
    const std::size_t needed = live + live / 8 + incoming;
    if (needed >= m_log.capacity()) {
        GrowingArray<ValueKey> larger;
        compactInto(larger.prepare(needed, footprint));
        footprint.bytes -= m_log.capacity() * sizeof(ValueKey);
        m_log = std::move(larger);
    } else if (m_used + incoming > m_log.capacity()) {
        compactInto(m_log.data());
    }
}

template <class Key>
std::span<ValueKeyOf<Key>> StationRuns<Key>::append(StationId station, std::uint32_t count)
{
    if (count == 0) {
        return {};
    }
    ValueKey* const header = m_log.data() + m_used;
    header[0] = station;
    header[1] = count;
    m_used += headerSize + count;
    return {header + headerSize, count};
}

template <class Key>
void StationRuns<Key>::slide(StationId station, const WindowView& view)
{
    if (!hasWindow(station)) {
        m_windows.resize(std::max<std::size_t>(m_windows.size(), station + 1));
        m_windows[station] = std::make_unique<Window>();
        m_current[station] = {};
    }
    Window& window = *m_windows[station];
    m_windowReadings = m_windowReadings - window.readings.size() + view.readings.size();
    window.tape = view.tape;
    window.readings = view.readings;
    window.run.clear();
}

template <class Key>
void StationRuns<Key>::endWindow(StationId station)
{
    if (hasWindow(station)) {
        m_current[station] = m_windows[station]->sorted();
        m_windowReadings -= m_current[station].size();
        m_endedWindows.push_back(std::move(m_windows[station]));
    }
}

template <class Key>
Run<Key> StationRuns<Key>::Window::sorted()
{
    using Number = NumberOf<Key>;
    if (run.empty()) {
        std::vector<Number> converted(readings.width() == widthOf<Number> ? 0 : readings.size());
        if (!converted.empty()) {
            readings.copyTo(std::span(converted));
        }
        run.resize(readings.size());
        sortReadings<Number>(converted.empty() ? readings.as<Number>() : converted, run);
    }
    return run;
}

template <class Key>
void StationRuns<Key>::compactInto(ValueKey* out)
{
    std::size_t kept = 0;
    for (std::size_t at = 0; at < m_used;) {
        const ValueKey* const header = m_log.data() + at;
        const std::size_t size = headerSize + header[1];
        if (Run<Key>& current = m_current[header[0]]; current.data() == header + headerSize) {
            std::memmove(out + kept, header, size * sizeof(ValueKey));
            current = {out + kept + headerSize, current.size()};
            kept += size;
        }
        at += size;
    }
    m_used = kept;
}

template class StationRuns<EntryKey>;
template class StationRuns<WideKey>;

} // namespace tidemark
