#pragma once

#include "engine/core/step.h"
#include "engine/core/wake_signal.h"
#include "engine/index/backend.h"

#include <vector>

namespace tidemark {

/// The queue from one source's thread to the engine's: a ring of steps and a ring of readings in the backend's batch
/// memory. Whatever is waiting, up to the end of a ring or a change of width, is a batch that the index reads in place.
class Feed {
public:
    static constexpr std::size_t updateCapacity = 32'768;
    /// In narrow readings. A wide one takes two of these slots.
    static constexpr std::size_t readingCapacity = std::size_t{4} * maxUpdateReadings;

    Feed(const Backend& backend, WakeSignal& engineSignal);

    // The source's side.

    /// Returns contiguous room for the readings of the next updates, or nothing while the feed is full.
    std::optional<ReadingRoom> reserve(std::uint32_t count, Width width, std::size_t updates = 1);
    /// Returns when room may have been freed, or after interrupt().
    void waitForRoom() { m_roomSignal.wait(); }
    /// The step takes the next of the reserved readings. Its offset and its width are filled in here.
    void append(Step step);
    /// Leaves this many of the reserved readings unused.
    void skip(std::size_t count) { m_nextStart += slotsFor(count, m_reservedWidth); }
    /// Makes the appended steps visible to the engine.
    void commit();
    void publish(const Step& step);
    /// How many steps have been made visible to the engine so far, and how many of those it has freed.
    std::uint64_t published() const { return m_published; }
    std::uint64_t released() const { return m_released; }

    // The engine's side.

    std::span<const Step> waiting(std::size_t most) const;
    /// What the offsets of these waiting steps count in.
    Readings readingsOf(std::span<const Step> steps) const;
    /// Frees the oldest `count` updates.
    void release(std::size_t count);
    std::size_t size() const { return m_published.load() - m_released.load(); }
    bool empty() const { return m_published.load() == m_released.load(); }
    void interrupt() { m_roomSignal.notify(); }

private:
    static constexpr std::size_t cacheLine = 64;

    static std::uint64_t slotsFor(std::uint64_t count, Width width) { return width == Width::Wide ? 2 * count : count; }

    BatchMemory m_readings;
    std::vector<Step> m_steps = std::vector<Step>(updateCapacity);
    /// Where each update's readings start. Positions only grow; the rings hold them modulo their capacity.
    std::vector<std::uint64_t> m_starts = std::vector<std::uint64_t>(updateCapacity);
    WakeSignal& m_engineSignal;
    WakeSignal m_roomSignal;
    alignas(cacheLine) std::atomic<std::uint64_t> m_published = 0;
    /// The number of the last step whose width differs from that of the step before it.
    std::atomic<std::uint64_t> m_lastChangeOfWidth = 0;
    Width m_reservedWidth = Width::Narrow;
    Width m_appendedWidth = Width::Narrow;
    std::uint64_t m_nextStart = 0;
    std::uint64_t m_appended = 0;
    alignas(cacheLine) std::atomic<std::uint64_t> m_released = 0;
};

} // namespace tidemark
