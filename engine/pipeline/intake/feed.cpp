#include "engine/pipeline/intake/feed.h"

#include "engine/pipeline/batch_memory.h"

#include <algorithm>

namespace tidemark {

Feed::Feed(const Backend& backend, WakeSignal& engineSignal, std::size_t capacity)
    : m_capacity(capacity), m_readings(allocateBatchMemory(backend, capacity)), m_engineSignal(engineSignal)
{
}

std::optional<Feed::Claim> Feed::claim(std::uint32_t count, Width width, std::size_t updates)
{
    const std::uint64_t needed = slotsFor(count, width);
    std::uint64_t start = m_claimsEnd + (width == Width::Wide ? m_claimsEnd % 2 : 0);
    // An update's readings never wrap around.
    if (const std::uint64_t left = m_capacity - placeOf(start); needed > left) {
        start += left;
    }
    if (m_claimedUpdates == 0) {
        m_claimsStart = start;
    }
    const std::uint64_t oldest = m_released.load(std::memory_order_acquire);
    const std::uint64_t queued = m_published.load(std::memory_order_relaxed) - oldest;
    const std::uint64_t firstInUse = queued > 0 ? m_starts[placeOfStep(oldest)] : m_claimsStart;
    if (queued + m_claimedUpdates + updates > updateCapacity || start + needed - firstInUse > m_capacity) {
        return std::nullopt;
    }
    m_claimsEnd = start + needed;
    m_claimedUpdates += updates;
    return Claim{ReadingRoom(m_readings.get() + placeOf(start), count, width), start, updates};
}

void Feed::publish(const Claim& claim, std::span<const Step> steps, const WindowView* window)
{
    const Width width = claim.room.isWide() ? Width::Wide : Width::Narrow;
    std::uint64_t number = m_published.load(std::memory_order_relaxed);
    for (const Step& given : steps) {
        if (width != m_publishedWidth && given.header.count > 0) { // An empty step fits into any batch.
            m_publishedWidth = width;
            m_lastChangeOfWidth = number;
        }
        if (!given.isUpdate()) {
            m_stepsToLastOtherKind = number + 1;
        }
        const std::uint64_t start = claim.start + slotsFor(given.header.offset, width);
        Step& step = m_steps[placeOfStep(number)] = given;
        step.isWide = m_publishedWidth == Width::Wide;
        step.header.offset = static_cast<std::uint32_t>(placeOf(start)) >> (step.isWide ? 1 : 0);
        m_starts[placeOfStep(number++)] = start;
    }
    if (window != nullptr) {
        placeWindow(placeOfStep(number - 1), *window);
    }
    m_claimsStart = claim.start + slotsFor(claim.room.size(), width);
    m_claimedUpdates -= claim.updates;
    m_published.store(number, std::memory_order_release);
    // Without steps the engine will release nothing, yet the claim's room is free again.
    (steps.empty() ? m_roomSignal : m_engineSignal).notify();
}

void Feed::placeWindow(std::size_t place, const WindowView& window)
{
    if (!m_hasWindows) {
        m_windows.resize(m_stepPlaces);
        m_hasWindows = true;
    }
    m_windows[place] = window;
    m_steps[place].header.offset = firstWindowOffset + static_cast<std::uint32_t>(place);
}

std::span<const Step> Feed::waiting(std::size_t most) const
{
    const std::uint64_t oldest = m_taken;
    const std::size_t first = placeOfStep(oldest);
    const std::size_t count =
        std::min({most, m_published.load(std::memory_order_acquire) - oldest, m_stepPlaces - first});
    const auto starts = std::span(m_starts).subspan(first, count);
    const auto sameLap = [&](std::uint64_t start) { return start - placeOf(start) == starts[0] - placeOf(starts[0]); };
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
    return {m_readings.get(), m_capacity / slotsFor(1, width), width};
}

void Feed::release(std::size_t count)
{
    if (m_hasWindows) {
        for (std::uint64_t number = m_released, end = number + count; number < end; ++number) {
            m_windows[placeOfStep(number)].tape.reset();
        }
    }
    m_taken = std::max(m_taken, m_released.fetch_add(count, std::memory_order_release) + count);
    m_roomSignal.notify();
}

} // namespace tidemark
