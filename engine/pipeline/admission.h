#pragma once

#include "applied_batch.h"
#include "memory_cap.h"
#include "source_runner.h"

namespace tidemark {

/// A source, as the engine thread knows it.
struct Input {
    std::unique_ptr<SourceRunner> runner;
    /// The fleet's id for each of the source's own; maxStations until it is looked up.
    std::vector<StationId> ids;
    bool toldOfFastClock = false;
};

/// Turns what has arrived into a batch: it gives stations their ids, drops late and early updates, and adds expiries.
class Admission {
public:
    explicit Admission(Fleet& fleet, MemoryCap cap = {std::nullopt, false}) : m_fleet(fleet), m_cap(cap) {}

    /// Makes the next batch's headers and steps, and returns how many are updates.
    std::size_t admit(Input& input, std::span<const Arrival> arrivals, std::optional<Duration> expiry);

    std::span<const UpdateHeader> headers() const { return m_headers; }
    std::span<const Step> steps() const { return m_steps; }
    const MemoryCap& cap() const { return m_cap; }
    /// Updates of new stations that the cap had no room for. They count as dropped too.
    std::uint64_t refused() const { return m_refused; }

private:
    std::optional<StationId> accept(Input& input, const Arrival& arrival, Time latestAllowed,
                                    std::optional<Duration> expiry);

    Fleet& m_fleet;
    MemoryCap m_cap;
    std::uint64_t m_refused = 0;
    std::vector<UpdateHeader> m_headers;
    std::vector<Step> m_steps;
};

} // namespace tidemark
