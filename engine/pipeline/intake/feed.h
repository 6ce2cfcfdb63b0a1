#pragma once

#include "engine/core/step.h"
#include "engine/core/wake_signal.h"
#include "engine/index/backend.h"

#include <algorithm>
#include <vector>

namespace tidemark {

/// The queue from one source's thread to the engine's: a ring of steps and a ring of readings in the backend's batch
/// memory. Whatever is waiting, up to the end of a ring or a change of width, is a batch that the index reads in place.
class Feed {
public:
    /// The most steps that a feed holds at once.
    static constexpr std::size_t updateCapacity = 32'768;
    /// Both count narrow readings. A wide one takes two of these slots.
    static constexpr std::size_t usualCapacity = std::size_t{4} * maxUpdateReadings;
    /// A batch keeps its room until the last stage is done. So a feed must hold several full batches of a GPU, if its
    /// source is to go on meanwhile.
    static constexpr std::size_t largeCapacity = 4 * usualCapacity;

    /// The capacity is a power of two.
    Feed(const Backend& backend, WakeSignal& engineSignal, std::size_t capacity = usualCapacity);

    // The source's side.

    /// Contiguous room for the readings of some updates.
    struct Claim {
        ReadingRoom room;
        std::uint64_t start = 0;
        std::size_t updates = 0;
    };

    /// Returns nothing while the feed is full. Every claim must be published, in the order of the claims. Only the
    /// filling of their rooms may overlap with other calls on this side.
    std::optional<Claim> claim(std::uint32_t count, Width width, std::size_t updates = 1);
    /// Returns when room may have been freed, or after interrupt().
    void waitForRoom() { m_roomSignal.wait(); }
    /// Makes the steps visible to the engine. They are at most as many as were claimed, and their offsets count from
    /// the start of the claim's room. Their width is filled in here.
    /// With a window there is one step, whose readings are those of the window. The claim's room then goes unused, but
    /// limits how far the tapes can run ahead of the engine.
    void publish(const Claim& claim, std::span<const Step> steps, const WindowView* window = nullptr);
    /// How many steps have been made visible to the engine so far, and how many of those it has freed.
    std::uint64_t published() const { return m_published; }
    std::uint64_t released() const { return m_released; }

    // The engine's side.

    /// The oldest steps that have not been taken.
    std::span<const Step> waiting(std::size_t most) const;
    /// If this is true, the steps that waiting() has returned are all updates.
    bool onlyUpdatesWait() const { return m_stepsToLastOtherKind <= m_taken; }
    /// What the offsets of these waiting steps count in.
    Readings readingsOf(std::span<const Step> steps) const;
    /// As in Batch. It is null until the first window has been published.
    const WindowView* windows() const { return m_hasWindows ? m_windows.data() : nullptr; }
    /// Taken steps no longer wait, but keep their room until they are released.
    void take(std::size_t count) { m_taken += count; }
    std::uint64_t taken() const { return m_taken; }
    /// The taken steps wait again.
    void putBack() { m_taken = m_released; }
    std::size_t untaken() const { return m_published.load() - m_taken; }
    /// Frees the oldest `count` updates.
    void release(std::size_t count);
    std::size_t size() const { return m_published.load() - m_released.load(); }
    bool empty() const { return m_published.load() == m_released.load(); }
    void interrupt() { m_roomSignal.notify(); }

private:
    static constexpr std::size_t cacheLine = 64;

    static std::uint64_t slotsFor(std::uint64_t count, Width width) { return width == Width::Wide ? 2 * count : count; }

    void placeWindow(std::size_t place, const WindowView& window);

    std::size_t placeOf(std::uint64_t position) const { return position & (m_capacity - 1); }
    std::size_t placeOfStep(std::uint64_t number) const { return number & (m_stepPlaces - 1); }

    const std::size_t m_capacity;
    /// A batch ends with either ring, and each batch costs a GPU time. So a large feed's ring of steps is larger too.
    const std::size_t m_stepPlaces = updateCapacity * std::max<std::size_t>(m_capacity / usualCapacity, 1);
    BatchMemory m_readings;
    std::vector<Step> m_steps = std::vector<Step>(m_stepPlaces);
    /// Where each update's readings start. Positions only grow; the rings hold them modulo their capacity.
    std::vector<std::uint64_t> m_starts = std::vector<std::uint64_t>(m_stepPlaces);
    /// Beside the steps.
    std::vector<WindowView> m_windows;
    std::atomic<bool> m_hasWindows = false;
    WakeSignal& m_engineSignal;
    WakeSignal m_roomSignal;
    alignas(cacheLine) std::atomic<std::uint64_t> m_published = 0;
    /// The number of the last step whose width differs from that of the step before it.
    std::atomic<std::uint64_t> m_lastChangeOfWidth = 0;
    /// How many steps there have been up to and including the last that was no update.
    std::atomic<std::uint64_t> m_stepsToLastOtherKind = 0;
    Width m_publishedWidth = Width::Narrow;
    /// The claims that are not yet published lie between these two, and are for this many updates.
    std::uint64_t m_claimsStart = 0;
    std::uint64_t m_claimsEnd = 0;
    std::size_t m_claimedUpdates = 0;
    alignas(cacheLine) std::atomic<std::uint64_t> m_released = 0;
    /// It includes the released steps.
    std::uint64_t m_taken = 0;
};

} // namespace tidemark
