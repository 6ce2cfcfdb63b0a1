#pragma once

#include "engine/net/descriptor.h"
#include "engine/net/url.h"
#include "engine/sources/live/sender_names.h"

#include <list>

namespace tidemark {

/// The threads that read a listener's clients. Each client has a reader of its own, and stays on one thread.
class ClientPool {
public:
    /// It begins with the clients that a handover has left.
    ClientPool(LiveOutput& output, ColumnChoice choice, std::uint16_t port);
    ~ClientPool();

    /// Throws LinkError.
    void add(Descriptor socket, const Endpoint& peer);
    std::size_t size() const;

private:
    class Worker;

    Worker& leastBusyWorker();
    std::string handoverKey() const { return m_output.title() + " clients"; }

    LiveOutput& m_output;
    const ColumnChoice m_choice;
    ConnectionNames m_names;
    /// The size of all clients' unfinished lines and frames together.
    std::atomic<std::size_t> m_heldBytes = 0;
    std::list<Worker> m_workers;
};

} // namespace tidemark
