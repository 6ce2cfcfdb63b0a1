#include "engine/index/window_packer.h"

#include "engine/index/pass_limits.h"

#include <algorithm>
#include <utility>

namespace tidemark {

std::span<const WindowView* const> WindowPacker::findSlides(const Batch& batch, std::size_t stations)
{
    m_viewNumbers.resize(stations);
    m_slides.clear();
    for (const UpdateHeader& update : batch.updates) {
        const WindowView* const window = batch.windowOf(update);
        const std::uint64_t held = std::exchange(m_viewNumbers[update.station], window != nullptr ? window->number : 0);
        m_slides.push_back(window != nullptr && held != 0 && window->follows == held ? window : nullptr);
    }
    return batch.windows != nullptr ? std::span(m_slides) : std::span<const WindowView*>();
}

IndexWork WindowPacker::pack(const IndexWork& work, bool onlyAdded, Width width)
{
    const auto slideOf = [&](std::size_t i) { return onlyAdded ? work.slides[i] : nullptr; };
    m_updates.clear();
    std::uint32_t packed = 0;
    std::uint32_t dropped = 0;
    for (std::size_t i = 0; i < work.size(); ++i) {
        const UpdateHeader& update = work.batch.updates[i];
        const std::uint32_t count = slideOf(i) != nullptr ? slideOf(i)->addedCount : update.count;
        dropped += slideOf(i) != nullptr ? slideOf(i)->droppedCount : 0;
        if (i > 0 && std::max(packed + count, dropped) > maxPassReadings) {
            break;
        }
        m_updates.push_back({update.station, packed, count});
        packed += count;
    }

    const ReadingRoom room = m_readings.resize(std::max<std::size_t>(m_readings.size(), packed), width);
    for (std::size_t i = 0; i < m_updates.size(); ++i) {
        room.subspan(m_updates[i].offset, m_updates[i].count)
            .fill(slideOf(i) != nullptr ? slideOf(i)->added() : work.batch.readingsOf(work.batch.updates[i]));
    }
    IndexWork part = work.subrange(0, m_updates.size());
    part.batch = {m_updates, m_readings};
    part.onlyAdded = onlyAdded;
    return part;
}

} // namespace tidemark
