#include "engine/sources/live/client_pool.h"

#include "engine/core/begin_thread.h"
#include "engine/core/text.h"
#include "engine/net/sockets.h"
#include "engine/sources/live/byte_stream.h"

#include <asio/executor_work_guard.hpp>

#include <asio/post.hpp>

#include <algorithm>
#include <future>
#include <numeric>
#include <thread>

namespace tidemark {

class ClientPool::Worker {
public:
    explicit Worker(ClientPool& pool) : m_pool(pool), m_rows(pool.m_output) {}

    void add(Descriptor socket, const Endpoint& peer)
    {
        AsioStream stream = toAsioStream(m_loop, std::move(socket), "cannot take a client");
        const std::scoped_lock lock(m_mutex);
        awaitInput(m_clients.emplace_back(std::move(stream), peer, m_pool, m_rows));
    }

    /// Returns once the client has its name, so that clients keep their order.
    void takeOver(handover::Item item)
    {
        std::packaged_task<void()> task([this, &item] {
            AsioStream stream = toAsioStream(m_loop, std::move(item.descriptor), "cannot take a client");
            const Endpoint peer{item.texts.at(1), static_cast<std::uint16_t>(std::stoi(item.texts.at(2)))};
            std::unique_lock lock(m_mutex);
            Client& client = m_clients.emplace_back(std::move(stream), peer, m_pool, m_rows);
            lock.unlock();
            client.stream.goOnFrom(item);
            awaitInput(client);
        });
        std::future<void> done = task.get_future();
        asio::post(m_loop, std::move(task));
        while (done.wait_for(pollInterval) != std::future_status::ready && !m_hasEnded) {
        }
    }

    std::size_t size() const
    {
        const std::scoped_lock lock(m_mutex);
        return m_clients.size();
    }

private:
    struct Client {
        Client(AsioStream from, const Endpoint& address, ClientPool& pool, RowGatherer& rows)
            : socket(std::move(from)), endpoint(address), peer(address.text()),
              connection(pool.m_names, address.host, socket.native_handle()),
              ownRows(pool.m_output.title(), rows, [this, &pool, &rows] { return name(pool.m_output, rows); }),
              stream(pool.m_output.title() + " (" + peer + ")", pool.m_output.title(), pool.m_choice, Medium::Link,
                     rows, &ownRows)
        {
        }

        std::string_view name(LiveOutput& output, RowGatherer& rows)
        {
            if (!std::exchange(heardInThisRead, true)) {
                for (const std::string& station : connection.hear()) {
                    withdraw(station, output, rows);
                }
            }
            return connection.name();
        }

        AsioStream socket;
        Endpoint endpoint;
        std::string peer;
        ConnectionNames::Connection connection;
        SenderRows ownRows;
        ByteStream stream;
        std::size_t heldBytes = 0;
        bool heardInThisRead = false;
    };

    static void withdraw(const std::string& station, LiveOutput& output, RowGatherer& rows)
    {
        rows.row({.station = station, .time = std::nullopt, .readings = {}});
        rows.flush();
        output.reportLink(LinkEventKind::Event,
                          inQuotes(station) + " is withdrawn: its sender seems to have connected again");
    }

    void run(const std::stop_token& stop)
    {
        beginThread("clients");
        const auto keepRunning = asio::make_work_guard(m_loop);
        try {
            while (!stop.stop_requested() && !m_pool.m_output.stopping()) {
                m_loop.run_one_for(pollInterval);
            }
            const std::scoped_lock lock(m_mutex);
            for (Client& client : m_clients) {
                client.stream.stopAndLeave(
                    m_pool.handoverKey(), client.socket.native_handle(),
                    {client.connection.name(), client.endpoint.host, std::to_string(client.endpoint.port)});
            }
        } catch (...) {
            m_pool.m_output.fail(std::current_exception());
        }
        m_hasEnded = true;
    }

    /// A wait, unlike an asynchronous read, lets all of the thread's clients share one buffer.
    void awaitInput(Client& client)
    {
        client.socket.async_wait(AsioStream::wait_read,
                                 [this, &client](const std::error_code& /*error*/) { readOnce(client); });
    }

    /// Each client gets one read at a time, so that a flood from one starves no other.
    void readOnce(Client& client)
    {
        std::string ending = "has left";
        bool lost = false;
        client.heardInThisRead = false;
        try {
            if (client.stream.readFrom(client.socket.native_handle(), m_buffer)) {
                if (setHeldBytes(client, client.stream.heldBytes())) {
                    awaitInput(client);
                } else {
                    client.stream.refuse("the clients' unfinished lines take more than the limit of 256 MiB");
                    m_pool.m_output.report(RefusedSenders{1});
                    remove(client, LinkEventKind::Trouble, "was disconnected for holding too much unfinished data");
                }
                return;
            }
        } catch (const LinkError& error) {
            ending = std::string("is lost: ") + error.what();
            lost = true;
        }
        client.stream.finish();
        if (lost && client.connection.isReplaced()) {
            withdraw(client.connection.name(), m_pool.m_output, m_rows);
        }
        remove(client, LinkEventKind::Event, ending);
    }

    /// Returns false if all clients together exceed the limit and this one holds more than a small share.
    bool setHeldBytes(Client& client, std::size_t bytes)
    {
        constexpr std::size_t mostHeldBytes = std::size_t{256} << 20;
        constexpr std::size_t alwaysAllowed = std::size_t{256} << 10;
        const std::size_t change = bytes - std::exchange(client.heldBytes, bytes); // It wraps around if negative.
        return (m_pool.m_heldBytes += change) <= mostHeldBytes || bytes <= alwaysAllowed;
    }

    void remove(Client& client, LinkEventKind kind, const std::string& ending)
    {
        setHeldBytes(client, 0);
        m_pool.m_output.reportLink(kind, "the client " + client.peer + ' ' + ending);
        const std::scoped_lock lock(m_mutex);
        m_clients.remove_if([&](const Client& each) { return &each == &client; });
    }

    ClientPool& m_pool;
    RowGatherer m_rows;
    ReadBuffer m_buffer;
    asio::io_context m_loop;
    mutable std::mutex m_mutex;
    std::list<Client> m_clients;
    std::atomic<bool> m_hasEnded = false;
    std::jthread m_thread{[this](const std::stop_token& stop) { run(stop); }};
};

ClientPool::ClientPool(LiveOutput& output, ColumnChoice choice, std::uint16_t port)
    : m_output(output), m_choice(std::move(choice)), m_names(output, port)
{
    std::vector<handover::Item> kept = handover::take(handoverKey());
    // Senders without names are numbered as they are heard. A lower number gives a shorter or an earlier name.
    std::ranges::stable_sort(
        kept, {}, [](const handover::Item& item) { return std::pair(item.texts.front().size(), item.texts.front()); });
    for (handover::Item& item : kept) {
        leastBusyWorker().takeOver(std::move(item));
    }
}

ClientPool::~ClientPool() = default;

ClientPool::Worker& ClientPool::leastBusyWorker()
{
    const std::size_t mostThreads = std::clamp(std::thread::hardware_concurrency() / 2, 2U, 8U);
    const auto leastBusy = std::ranges::min_element(m_workers, {}, &Worker::size);
    const bool more = m_workers.empty() || (leastBusy->size() > 0 && m_workers.size() < mostThreads);
    return more ? m_workers.emplace_back(*this) : *leastBusy;
}

void ClientPool::add(Descriptor socket, const Endpoint& peer)
{
    leastBusyWorker().add(std::move(socket), peer);
}

std::size_t ClientPool::size() const
{
    return std::transform_reduce(m_workers.begin(), m_workers.end(), std::size_t{0}, std::plus(),
                                 std::mem_fn(&Worker::size));
}

} // namespace tidemark
