#pragma once

// This header brings in Asio, which is slow to compile. Include it only where a socket is used.

#include "engine/net/descriptor.h"
#include "engine/net/link_error.h"
#include "engine/net/url.h"
#include "engine/net/waiting.h"

#ifdef __SANITIZE_THREAD__
#define ASIO_DISABLE_FENCED_BLOCK // GCC's thread sanitizer does not support fences.
#endif

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/ip/udp.hpp>
#include <asio/posix/basic_stream_descriptor.hpp>

namespace tidemark {

// All sockets are non-blocking and close on exec. Failures are thrown as LinkError.

using IpAddress = asio::ip::address;
using UdpSocket = asio::basic_datagram_socket<asio::ip::udp, asio::io_context::executor_type>;
/// A connection, a pipe or a serial port.
using AsioStream = asio::posix::basic_stream_descriptor<asio::io_context::executor_type>;

/// The address as messages show it, which is without the scope of an IPv6 address.
std::string formatAddress(const IpAddress& address);

Endpoint toEndpoint(const auto& asioEndpoint)
{
    return {formatAddress(asioEndpoint.address()), asioEndpoint.port()};
}

/// Returns at least one address. IPv4 addresses come first.
std::vector<IpAddress> resolve(const std::string& host, const StopCheck& stop);

/// Hands the descriptor to Asio. `failure` starts the message of the error.
AsioStream toAsioStream(asio::io_context& loop, Descriptor descriptor, const char* failure);

/// Waits up to a pollInterval, and returns whether the socket is ready or has failed. Its loop must have no other work.
template <class Socket>
bool waitUntilReady(Socket& socket, typename Socket::wait_type direction)
{
    asio::io_context& loop = socket.get_executor().context();
    socket.async_wait(direction, [](const std::error_code& /*error*/) {});
    loop.restart();
    loop.run_for(pollInterval);
    if (loop.stopped()) {
        return true;
    }
    socket.cancel();
    loop.run();
    return false;
}

/// Tries the host's addresses in turn, each for up to answerTimeout.
Descriptor connectTcp(const Endpoint& server, const StopCheck& stop);

class TcpListener {
public:
    struct Client {
        /// Empty if the process has no descriptor to spare. The client has then been disconnected.
        Descriptor socket;
        asio::ip::tcp::endpoint peer;
    };

    TcpListener(const Endpoint& endpoint, const StopCheck& stop);

    /// For a socket that is already listening.
    explicit TcpListener(Descriptor socket);

    int descriptor() { return m_acceptor->native_handle(); }
    Endpoint localEndpoint() const { return toEndpoint(m_acceptor->local_endpoint()); }
    /// Waits up to a pollInterval for a client.
    std::optional<Client> accept();

private:
    using Acceptor = asio::basic_socket_acceptor<asio::ip::tcp, asio::io_context::executor_type>;

    int acceptWaiting(asio::ip::tcp::endpoint& peer);

    asio::io_context m_loop;
    std::optional<Acceptor> m_acceptor;
    /// It is given up for a moment to turn a client away, which would otherwise wait unseen.
    Descriptor m_spare;
};

struct BoundUdpSocket {
    Descriptor socket;
    Endpoint local;
};

/// Joins a multicast group on the interface with this name or address, or on all interfaces if it is empty.
BoundUdpSocket bindUdp(const Endpoint& endpoint, const std::string& interface, const StopCheck& stop);
/// For one that is already bound.
BoundUdpSocket adoptUdp(Descriptor socket);

UdpSocket openUdpSender(asio::io_context& loop, const asio::ip::udp::endpoint& to, const std::string& interface,
                        int hops);
/// How many datagrams the kernel has dropped since the socket was opened, modulo 2^32, if the kernel reports it.
std::optional<std::uint32_t> datagramsDropped(const Descriptor& socket);

} // namespace tidemark
