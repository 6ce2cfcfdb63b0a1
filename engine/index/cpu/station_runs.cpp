#include "engine/index/cpu/station_runs.h"

#include <cstring>

namespace tidemark {

template <class Key>
void StationRuns<Key>::makeRoom(std::size_t stations, std::size_t held, std::size_t runs, std::size_t readings,
                                Footprint& footprint)
{
    m_current.resize(stations);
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
