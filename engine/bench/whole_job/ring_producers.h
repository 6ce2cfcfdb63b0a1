#pragma once

#include "engine/bench/whole_job/ready_frames.h"
#include "engine/net/shm_ring.h"

#include <deque>

namespace tidemark {

/// Threads that each write their own stations of a workload into a shared-memory ring. They wait when it is full.
class RingProducers {
public:
    /// Creates the rings. There are fewer than `most` if the workload has too few stations. Throws LinkError.
    RingProducers(const Workload& workload, std::size_t most, Numbering numbering);

    std::vector<std::string> urls() const;
    /// The updates written so far.
    std::uint64_t sent() const;

    /// Each of these returns when all producers are done, and throws if a ring has stayed full for a minute.
    void sendStart();
    void sendFlatOut(Duration length);
    void sendAtRate(double updatesPerSecond, Duration length);

private:
    struct Producer {
        Producer(std::size_t share, ReadyFrames ownFrames);
        void write(std::uint64_t mostFrames);

        std::string name;
        ReadyFrames frames;
        ShmRing ring;
    };

    void onEveryThread(const std::function<void(Producer&)>& work);

    std::size_t m_wholeCycle;
    std::deque<Producer> m_producers;
};

} // namespace tidemark
