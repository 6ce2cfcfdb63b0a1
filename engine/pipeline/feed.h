#pragma once

#include "backend.h"
#include "doorbell.h"
#include "reading_summary.h"
#include "step_kind.h"
#include "timestamp.h"

#include <vector>

namespace tidemark {

/// An update on its way to the engine.
struct Arrival {
    /// Its station is the source's own number.
    UpdateHeader header;
    Time time;
    /// When it arrived or was due; latency counts from here.
    Instant since;
    ReadingSummary summary;
    StepKind kind = StepKind::Update;
    Time position;
    bool stampedHere = false;
};

/// The queue from one source's thread to the engine's: a ring of headers and a ring of readings in the backend's batch
/// memory. Whatever is waiting, up to the end of a ring, is a batch that the index reads in place.
class Feed {
public:
    static constexpr std::size_t updateCapacity = 32'768;
    static constexpr std::size_t readingCapacity = std::size_t{4} * maxUpdateReadings;

    Feed(const Backend& backend, Doorbell& engineBell);

    // The source's side.

    /// Room for the readings of the next updates, in one piece; nothing while the feed is full.
    std::optional<std::span<float>> reserve(std::uint32_t count, std::size_t updates = 1);
    /// Returns when room may have been freed, or after interrupt().
    void waitForRoom() { m_roomBell.wait(); }
    /// Its readings are the next of those reserved last; its offset is filled in here.
    void append(Arrival arrival);
    /// Leaves so many of the reserved readings unused.
    void skip(std::size_t count) { m_nextStart += count; }
    /// Shows the engine what has been appended.
    void commit();
    void publish(const Arrival& arrival);

    // The engine's side.

    std::span<const Arrival> waiting(std::size_t most) const;
    std::span<const float> readings() const { return {m_readings.get(), readingCapacity}; }
    /// Frees the oldest `count` updates.
    void release(std::size_t count);
    void clear() { release(size()); }
    std::size_t size() const { return m_published.load() - m_released.load(); }
    bool empty() const { return m_published.load() == m_released.load(); }
    void interrupt() { m_roomBell.ring(); }

private:
    static constexpr std::size_t cacheLine = 64;

    BatchMemory m_readings;
    std::vector<Arrival> m_arrivals = std::vector<Arrival>(updateCapacity);
    /// Where each update's readings start. Positions only grow; the rings hold them modulo their capacity.
    std::vector<std::uint64_t> m_starts = std::vector<std::uint64_t>(updateCapacity);
    Doorbell& m_engineBell;
    Doorbell m_roomBell;
    alignas(cacheLine) std::atomic<std::uint64_t> m_published = 0;
    std::uint64_t m_nextStart = 0;
    std::uint64_t m_appended = 0;
    alignas(cacheLine) std::atomic<std::uint64_t> m_released = 0;
};

} // namespace tidemark
