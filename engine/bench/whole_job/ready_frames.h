#pragma once

#include "engine/bench/channels/workload_series.h"
#include "engine/core/time.h"

namespace tidemark {

/// The standard workload in real time, in updates a second: each of its 1,024 stations reports every 3 ms.
inline constexpr double standardRate = 341'333;

/// One sender's share of a workload as binary frames, encoded once. It gives the workload's start, and then its cycle
/// again and again. A station's name is its number, and it belongs to the share `station % shares`.
/// The frames of series also have a variable and a group, which are named by their numbers too.
class ReadyFrames {
public:
    /// With an origin, the workload's updates are stamped from then on at the standard rate. Without one they have no
    /// times. A share without a station has no frames to take.
    ReadyFrames(const Workload& workload, std::size_t share, std::size_t shares, std::optional<Time> origin,
                Numbering numbering = Numbering::Stations);

    std::size_t inStart() const { return m_inStart; }
    std::size_t inCycle() const { return m_frames.size() - m_inStart; }
    std::uint64_t taken() const { return m_taken; }

    /// The next frames, end to end: at least one, and more while they keep within both limits and one cycle.
    std::string_view take(std::uint64_t mostFrames, std::size_t mostBytes);

private:
    struct Frame {
        std::size_t begin;
        std::size_t end;
        /// The place of its next use among the updates of all shares.
        std::uint64_t number;
    };

    std::string m_bytes;
    std::vector<Frame> m_frames;
    std::size_t m_inStart = 0;
    std::size_t m_wholeCycle;
    std::optional<Time> m_origin;
    std::size_t m_next = 0;
    std::uint64_t m_taken = 0;
};

} // namespace tidemark
