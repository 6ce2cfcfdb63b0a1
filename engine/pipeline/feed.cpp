#include "feed.h"

#include <algorithm>

namespace tidemark {
namespace {

/// Any memory will do for an index, if more slowly. A fault that lasts shows again when the index is next used.
BatchMemory allocateRing(const Backend& backend)
{
    try {
        return backend.allocateReadings(Feed::readingCapacity);
    } catch (const GpuError&) {
        return std::make_unique_for_overwrite<float[]>(Feed::readingCapacity);
    }
}

} // namespace

Feed::Feed(const Backend& backend, Doorbell& engineBell) : m_readings(allocateRing(backend)), m_engineBell(engineBell)
{
}

std::optional<std::span<float>> Feed::reserve(std::uint32_t count, std::size_t updates)
{
    // An update's readings never wrap around.
    if (const std::uint64_t left = readingCapacity - m_nextStart % readingCapacity; count > left) {
        m_nextStart += left;
    }
    const std::uint64_t oldest = m_released.load(std::memory_order_acquire);
    const std::uint64_t queued = m_appended - oldest;
    if (queued + updates > updateCapacity ||
        (queued > 0 && m_nextStart + count - m_starts[oldest % updateCapacity] > readingCapacity)) {
        return std::nullopt;
    }
    return std::span(m_readings.get() + m_nextStart % readingCapacity, count);
}

void Feed::append(Arrival arrival)
{
    const std::uint64_t number = m_appended++;
    arrival.header.offset = static_cast<std::uint32_t>(m_nextStart % readingCapacity);
    m_arrivals[number % updateCapacity] = arrival;
    m_starts[number % updateCapacity] = m_nextStart;
    m_nextStart += arrival.header.count;
}

void Feed::commit()
{
    m_published.store(m_appended, std::memory_order_release);
    m_engineBell.ring();
}

void Feed::publish(const Arrival& arrival)
{
    append(arrival);
    commit();
}

std::span<const Arrival> Feed::waiting(std::size_t most) const
{
    const std::uint64_t oldest = m_released.load(std::memory_order_relaxed);
    const std::size_t first = oldest % updateCapacity;
    const std::size_t count =
        std::min({most, m_published.load(std::memory_order_acquire) - oldest, updateCapacity - first});
    const auto starts = std::span(m_starts).subspan(first, count);
    const auto sameLap = [&](std::uint64_t start) { return start / readingCapacity == starts[0] / readingCapacity; };
    return std::span(m_arrivals).subspan(first, std::ranges::partition_point(starts, sameLap) - starts.begin());
}

void Feed::release(std::size_t count)
{
    m_released.fetch_add(count, std::memory_order_release);
    m_roomBell.ring();
}

} // namespace tidemark
