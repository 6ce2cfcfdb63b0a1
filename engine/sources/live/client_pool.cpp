#include "engine/sources/live/client_pool.h"

#include "engine/net/link_error.h"
#include "engine/sources/live/byte_stream.h"

#include <pthread.h>
#include <sys/epoll.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <thread>

namespace tidemark {

class ClientPool::Worker {
public:
    explicit Worker(ClientPool& pool) : m_pool(pool), m_rows(pool.m_output) {}

    void add(Descriptor socket, const std::string& peer)
    {
        const std::string& title = m_pool.m_output.title();
        const std::scoped_lock lock(m_mutex);
        Client& client = m_clients.emplace_back(std::move(socket), peer, title, m_pool.m_choice, m_rows);
        epoll_event wish{EPOLLIN, {.ptr = &client}};
        if (epoll_ctl(m_poll.get(), EPOLL_CTL_ADD, client.socket.get(), &wish) != 0) {
            const int error = errno;
            m_clients.pop_back();
            throw systemError("cannot take a client", error);
        }
    }

    std::size_t size() const
    {
        const std::scoped_lock lock(m_mutex);
        return m_clients.size();
    }

private:
    struct Client {
        Client(Descriptor from, std::string address, const std::string& title, const ColumnChoice& choice,
               RowGatherer& rows)
            : socket(std::move(from)), peer(std::move(address)),
              stream(title + " (" + peer + ")", title, choice, Medium::Link, rows)
        {
        }

        Descriptor socket;
        std::string peer;
        ByteStream stream;
        std::size_t heldBytes = 0;
    };

    void run(const std::stop_token& stop)
    {
        pthread_setname_np(pthread_self(), "clients");
        const auto goOn = [&] { return !stop.stop_requested() && !m_pool.m_output.stopping(); };
        try {
            for (std::array<epoll_event, 64> events{}; goOn();) {
                const int ready = epoll_wait(m_poll.get(), events.data(), events.size(), pollIntervalMs);
                // One read each, so that a flood from one client starves no other.
                for (int i = 0; i < ready && goOn(); ++i) {
                    serve(*static_cast<Client*>(events.at(i).data.ptr));
                }
            }
            const std::scoped_lock lock(m_mutex);
            std::ranges::for_each(m_clients, &ByteStream::stop, &Client::stream);
        } catch (...) {
            m_pool.m_output.fail(std::current_exception());
        }
    }

    void serve(Client& client)
    {
        std::string farewell = "has left";
        try {
            if (client.stream.readFrom(client.socket.get(), m_buffer)) {
                if (!hold(client, client.stream.heldBytes())) {
                    client.stream.refuse("the clients' unfinished lines take more than the limit of 256 MiB");
                    remove(client, "was sent away");
                }
                return;
            }
        } catch (const LinkError& error) {
            farewell = std::string("is lost: ") + error.what();
        }
        client.stream.finish();
        remove(client, farewell);
    }

    /// False if the limit is passed, and this client is among those that hold much.
    bool hold(Client& client, std::size_t bytes)
    {
        constexpr std::size_t alwaysAllowed = std::size_t{256} << 10;
        const std::size_t change = bytes - std::exchange(client.heldBytes, bytes); // It wraps around if negative.
        return (m_pool.m_heldBytes += change) <= mostHeldBytes || bytes <= alwaysAllowed;
    }

    void remove(Client& client, const std::string& farewell)
    {
        hold(client, 0);
        m_pool.m_output.tell(LinkEventKind::Event, "the client " + client.peer + ' ' + farewell);
        epoll_ctl(m_poll.get(), EPOLL_CTL_DEL, client.socket.get(), nullptr);
        const std::scoped_lock lock(m_mutex);
        m_clients.remove_if([&](const Client& each) { return &each == &client; });
    }

    ClientPool& m_pool;
    RowGatherer m_rows;
    ReadBuffer m_buffer;
    const Descriptor m_poll{epoll_create1(EPOLL_CLOEXEC), "cannot take a client"};
    mutable std::mutex m_mutex;
    std::list<Client> m_clients;
    std::jthread m_thread{[this](const std::stop_token& stop) { run(stop); }};
};

ClientPool::ClientPool(LiveOutput& output, ColumnChoice choice) : m_output(output), m_choice(std::move(choice)) {}

ClientPool::~ClientPool() = default;

void ClientPool::add(Descriptor socket, const std::string& peer)
{
    const std::size_t mostThreads = std::clamp(std::thread::hardware_concurrency() / 2, 2U, 8U);
    const auto idlest = std::ranges::min_element(m_workers, {}, &Worker::size);
    const bool more = m_workers.empty() || (idlest->size() > 0 && m_workers.size() < mostThreads);
    (more ? m_workers.emplace_back(*this) : *idlest).add(std::move(socket), peer);
}

std::size_t ClientPool::size() const
{
    return std::transform_reduce(m_workers.begin(), m_workers.end(), std::size_t{0}, std::plus(),
                                 std::mem_fn(&Worker::size));
}

} // namespace tidemark
