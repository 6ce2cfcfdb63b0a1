#include "engine/pipeline/feed.h"

#include <algorithm>

namespace tidemark {
namespace {

/// Falls back on ordinary memory, which the index reads more slowly. A lasting GPU fault shows at the index's next use.
BatchMemory allocateRing(const Backend& backend)
{
    try {
        return backend.allocateReadings(Feed::readingCapacity);
    } catch (const GpuError&) {
        return std::make_unique_for_overwrite<float[]>(Feed::readingCapacity);
    }
}

} // namespace

Feed::Feed(const Backend& backend, WakeSignal& engineSignal)
    : m_readings(allocateRing(backend)), m_engineSignal(engineSignal)
{
}

std::optional<ReadingRoom> Feed::reserve(std::uint32_t count, Width width, std::size_t updates)
{
    const std::uint64_t needed = slotsFor(count, width);
    m_reservedWidth = width;
    m_nextStart += width == Width::Wide ? m_nextStart % 2 : 0;
    // An update's readings never wrap around.
    if (const std::uint64_t left = readingCapacity - m_nextStart % readingCapacity; needed > left) {
        m_nextStart += left;
    }
    const std::uint64_t oldest = m_released.load(std::memory_order_acquire);
    const std::uint64_t queued = m_appended - oldest;
    if (queued + updates > updateCapacity ||
        (queued > 0 && m_nextStart + needed - m_starts[oldest % updateCapacity] > readingCapacity)) {
        return std::nullopt;
    }
    return ReadingRoom(m_readings.get() + m_nextStart % readingCapacity, count, width);
}

void Feed::append(Step step)
{
    const std::uint64_t number = m_appended++;
    if (m_reservedWidth != m_appendedWidth && step.header.count > 0) { // An empty step fits into any batch.
        m_appendedWidth = m_reservedWidth;
        m_lastChangeOfWidth = number;
    }
    step.isWide = m_appendedWidth == Width::Wide;
    step.header.offset = static_cast<std::uint32_t>(m_nextStart % readingCapacity) >> (step.isWide ? 1 : 0);
    m_steps[number % updateCapacity] = step;
    m_starts[number % updateCapacity] = m_nextStart;
    skip(step.header.count);
}

void Feed::commit()
{
    m_published.store(m_appended, std::memory_order_release);
    m_engineSignal.notify();
}

void Feed::publish(const Step& step)
{
    append(step);
    commit();
}

std::span<const Step> Feed::waiting(std::size_t most) const
{
    const std::uint64_t oldest = m_released.load(std::memory_order_relaxed);
    const std::size_t first = oldest % updateCapacity;
    const std::size_t count =
        std::min({most, m_published.load(std::memory_order_acquire) - oldest, updateCapacity - first});
    const auto starts = std::span(m_starts).subspan(first, count);
    const auto sameLap = [&](std::uint64_t start) { return start / readingCapacity == starts[0] / readingCapacity; };
    const auto steps =
        std::span(m_steps).subspan(first, std::ranges::partition_point(starts, sameLap) - starts.begin());
    if (m_lastChangeOfWidth <= oldest) {
        return steps;
    }
    return {steps.begin(),
            std::ranges::find_if(steps, [&](const Step& step) { return step.isWide != steps[0].isWide; })};
}

Readings Feed::readingsOf(std::span<const Step> steps) const
{
    const Width width = !steps.empty() && steps.front().isWide ? Width::Wide : Width::Narrow;
    return {m_readings.get(), readingCapacity / slotsFor(1, width), width};
}

void Feed::release(std::size_t count)
{
    m_released.fetch_add(count, std::memory_order_release);
    m_roomSignal.notify();
}

} // namespace tidemark
