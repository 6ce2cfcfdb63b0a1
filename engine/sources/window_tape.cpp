#include "engine/sources/window_tape.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace tidemark {
namespace {

constexpr std::size_t shortestSharedWindow = 128;
/// Following one added or dropped reading costs as much as copying and sorting this many.
constexpr std::size_t copiesPerEdit = 32;

/// How many of them there are up to and including the last that needs float64.
std::size_t untilLastWide(Readings readings)
{
    std::size_t count = readings.isWide() ? readings.size() : 0;
    while (count > 0 && fitsFloat(readings.as<double>()[count - 1])) {
        --count;
    }
    return count;
}

std::uint64_t nextViewNumber()
{
    static std::atomic<std::uint64_t> last = 0;
    return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

} // namespace

void WindowTape::slide(Readings added, std::size_t length)
{
    if (added.size() > length) {
        added = added.subspan(added.size() - length, length);
    }
    const std::size_t kept = std::min(m_size, length - added.size());
    const std::size_t dropped = m_size - kept;
    const std::size_t size = kept + added.size();
    const std::size_t wide = untilLastWide(added);
    m_wideUntil = wide > 0 ? kept + wide : m_wideUntil - std::min(m_wideUntil, dropped);
    const Width needed = m_wideUntil > 0 ? Width::Wide : Width::Narrow;

    m_added = static_cast<std::uint32_t>(added.size());
    m_dropped = static_cast<std::uint32_t>(dropped);
    m_wasSmall = needed == width() && size >= shortestSharedWindow && (added.size() + dropped) * copiesPerEdit <= size;
    if (!std::exchange(m_wasShared, false) || !m_wasSmall) {
        m_shared.reset();
    }
    if (needed != width() || m_first + m_size + added.size() > m_room.size()) {
        moveToFreshRoom(m_wasSmall ? m_size : kept, added.size(), needed); // A view also shows what it has dropped.
    }
    const std::size_t end = m_first + m_size;
    m_room.subspan(end, added.size()).fill(added);
    m_first = end - kept;
    m_size = size;
}

void WindowTape::moveToFreshRoom(std::size_t kept, std::size_t added, Width width)
{
    const std::size_t capacity = (kept + added) * 5 / 4 + 16;
    std::shared_ptr<void> memory;
    if (width == Width::Wide) {
        memory = std::make_shared_for_overwrite<double[]>(capacity);
    } else {
        memory = std::make_shared_for_overwrite<float[]>(capacity);
    }
    const ReadingRoom room(memory.get(), capacity, width);
    room.subspan(0, kept).fill(readings().subspan(m_size - kept, kept));
    m_memory = std::move(memory);
    m_room = room;
    m_first = 0;
    m_size = kept;
}

bool WindowTape::share(WindowView& view)
{
    if (!m_wasSmall) {
        return false;
    }
    if (!m_shared) {
        m_shared = std::make_unique<Shared>();
    }
    view.tape = m_memory;
    view.readings = readings();
    view.number = nextViewNumber();
    view.follows = std::exchange(m_shared->lastNumber, view.number);
    view.addedCount = m_added;
    view.droppedCount = m_dropped;
    m_shared->figures.describe(view);
    m_wasShared = true;
    return true;
}

} // namespace tidemark
