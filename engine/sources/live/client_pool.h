#pragma once

#include "engine/net/descriptor.h"
#include "engine/sources/live/live_output.h"

#include <list>

namespace tidemark {

/// The threads that read a listener's clients. Each client has a reader of its own, and stays on one thread.
class ClientPool {
public:
    ClientPool(LiveOutput& output, ColumnChoice choice);
    ~ClientPool();

    /// Throws LinkError.
    void add(Descriptor socket, const std::string& peer);
    std::size_t size() const;

private:
    class Worker;

    LiveOutput& m_output;
    const ColumnChoice m_choice;
    /// The size of all clients' unfinished lines and frames together.
    std::atomic<std::size_t> m_heldBytes = 0;
    std::list<Worker> m_workers;
};

} // namespace tidemark
