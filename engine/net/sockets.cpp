#include "engine/net/sockets.h"

#include "engine/net/background_call.h"

#include <QNetworkInterface>

#include <asio/ip/multicast.hpp>

#include <linux/sock_diag.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

using asio::ip::tcp;
using asio::ip::udp;

/// Turns an error of Asio's into a LinkError whose message starts with `failure`.
auto orLinkError(const char* failure, auto call)
{
    try {
        return call();
    } catch (const std::system_error& error) {
        throw systemError(failure, error.code().value());
    }
}

/// Asio's own open() does not set close-on-exec, and setting it afterwards would race with a fork.
template <class Socket>
Socket openSocket(asio::io_context& loop, const typename Socket::protocol_type& protocol)
{
    constexpr const char* failure = "cannot open a socket";
    Descriptor descriptor(::socket(protocol.family(), protocol.type() | SOCK_CLOEXEC, 0), failure);
    return orLinkError(failure, [&] {
        Socket socket(loop, protocol, descriptor.get());
        descriptor.release();
        socket.non_blocking(true);
        return socket;
    });
}

template <class AsioEndpoint>
AsioEndpoint addressOf(const Descriptor& socket)
{
    AsioEndpoint local;
    auto size = static_cast<socklen_t>(local.capacity());
    getsockname(socket.get(), local.data(), &size);
    return local;
}

/// For the options that Asio has no type for.
bool setOption(int socket, int level, int name, const auto& value)
{
    return setsockopt(socket, level, name, &value, sizeof value) == 0;
}

/// The keep-alive probes detect within half a minute a peer that has vanished without closing the connection.
Descriptor withConnectionOptions(Descriptor socket)
{
    setOption(socket.get(), SOL_SOCKET, SO_KEEPALIVE, 1);
    setOption(socket.get(), IPPROTO_TCP, TCP_KEEPIDLE, 10);
    setOption(socket.get(), IPPROTO_TCP, TCP_KEEPINTVL, 5);
    setOption(socket.get(), IPPROTO_TCP, TCP_KEEPCNT, 3);
    setOption(socket.get(), IPPROTO_TCP, TCP_NODELAY, 1);
    return socket;
}

/// Returns the indexes of the interfaces that are up and have this name or address. An empty name matches all.
std::vector<int> findInterfaces(const std::string& wanted)
{
    const QString name = QString::fromStdString(wanted);
    std::vector<int> found;
    for (const QNetworkInterface& each : QNetworkInterface::allInterfaces()) {
        const bool fits = name.isEmpty() || each.name() == name ||
                          std::ranges::count(each.addressEntries(), QHostAddress(name), &QNetworkAddressEntry::ip) > 0;
        if (fits && each.flags().testFlag(QNetworkInterface::IsUp)) {
            found.push_back(each.index());
        }
    }
    if (found.empty()) {
        throw LinkError("no network interface " + wanted + " is up");
    }
    return found;
}

/// Asio's multicast options name an IPv4 interface by its address, and an interface need not have one.
void joinGroup(int socket, const udp::endpoint& group, const std::string& interface)
{
    const bool isV6 = group.address().is_v6();
    const int level = isV6 ? IPPROTO_IPV6 : IPPROTO_IP;
    group_req request{};
    std::memcpy(&request.gr_group, group.data(), group.size());
    bool joined = false;
    for (const int index : findInterfaces(interface)) {
        request.gr_interface = index;
        joined = setOption(socket, level, MCAST_JOIN_GROUP, request) || joined;
    }
    if (!joined) {
        throw systemError("cannot join the multicast group");
    }
    // Otherwise the socket would also receive from the groups that other programs have joined on other interfaces.
    setOption(socket, level, isV6 ? IPV6_MULTICAST_ALL : IP_MULTICAST_ALL, 0);
}

} // namespace

std::string formatAddress(const IpAddress& address)
{
    const std::string text = address.to_string();
    return text.substr(0, text.find('%'));
}

std::vector<IpAddress> resolve(const std::string& host, const StopCheck& stop)
{
    // Asio's resolver reports an unknown name and a name without an address as the same error.
    const auto lookUp = [host] {
        addrinfo hints{};
        hints.ai_socktype = SOCK_STREAM;
        addrinfo* first = nullptr;
        // The host "*" resolves, to the loopback addresses, only if a port is given too.
        if (const int error = getaddrinfo(host.c_str(), "0", &hints, &first); error != 0) {
            throw LinkError("cannot find " + host + ": " + gai_strerror(error));
        }
        const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);
        std::vector<IpAddress> addresses;
        for (const auto& entry : tcp::resolver::results_type::create(first, host, {})) {
            addresses.push_back(entry.endpoint().address());
        }
        std::ranges::stable_partition(addresses, &IpAddress::is_v4);
        return addresses;
    };
    return runBackgroundCall(lookUp, stop);
}

AsioStream toAsioStream(asio::io_context& loop, Descriptor descriptor, const char* failure)
{
    return orLinkError(failure, [&] {
        AsioStream stream(loop, descriptor.get());
        descriptor.release();
        stream.non_blocking(true);
        return stream;
    });
}

Descriptor connectTcp(const Endpoint& server, const StopCheck& stop)
{
    using Socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;
    std::error_code firstError;
    for (const IpAddress& address : resolve(server.host, stop)) {
        const tcp::endpoint target(address, server.port);
        asio::io_context loop;
        auto socket = openSocket<Socket>(loop, target.protocol());
        std::error_code error = asio::error::timed_out;
        socket.async_connect(target, [&](const std::error_code& result) { error = result; });
        for (Duration waited{}; waited <= answerTimeout && !loop.stopped(); waited += pollInterval) {
            throwIfStopped(stop);
            loop.run_for(pollInterval);
        }
        // Trying a closed port of this machine for long enough connects a socket to itself.
        if (!error && socket.local_endpoint(error) == target) {
            error = asio::error::connection_refused;
        }
        if (!error) {
            return withConnectionOptions({socket.release(), "cannot connect"});
        }
        firstError = firstError ? firstError : error;
    }
    throw systemError("cannot connect", firstError.value());
}

TcpListener::TcpListener(const Endpoint& endpoint, const StopCheck& stop)
{
    const tcp::endpoint local(resolve(endpoint.host, stop).front(), endpoint.port);
    m_acceptor = openSocket<Acceptor>(m_loop, local.protocol());
    orLinkError("cannot listen", [&] {
        m_acceptor->set_option(Acceptor::reuse_address(true));
        m_acceptor->bind(local);
        m_acceptor->listen();
    });
}

TcpListener::TcpListener(Descriptor socket)
{
    orLinkError("cannot listen", [&] {
        m_acceptor.emplace(m_loop, addressOf<tcp::endpoint>(socket).protocol(), socket.get());
        socket.release();
    });
}

/// Asio's accept() does not set close-on-exec.
int TcpListener::acceptWaiting(tcp::endpoint& peer)
{
    auto size = static_cast<socklen_t>(peer.capacity());
    return accept4(m_acceptor->native_handle(), peer.data(), &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
}

std::optional<TcpListener::Client> TcpListener::accept()
{
    constexpr const char* failure = "cannot accept a client";
    if (const int spare = m_spare ? -1 : eventfd(0, EFD_CLOEXEC); spare >= 0) {
        m_spare = {spare, failure};
    }
    if (!waitUntilReady(*m_acceptor, Acceptor::wait_read)) {
        return std::nullopt;
    }
    tcp::endpoint peer;
    int socket = acceptWaiting(peer);
    const bool usesSpare = socket < 0 && (errno == EMFILE || errno == ENFILE) && m_spare;
    if (usesSpare) {
        m_spare = {};
        socket = acceptWaiting(peer);
    }
    if (socket < 0 && (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED)) {
        return std::nullopt;
    }
    Descriptor connection(socket, failure);
    return Client{usesSpare ? Descriptor() : withConnectionOptions(std::move(connection)), peer};
}

BoundUdpSocket bindUdp(const Endpoint& endpoint, const std::string& interface, const StopCheck& stop)
{
    const udp::endpoint local(resolve(endpoint.host, stop).front(), endpoint.port);
    const bool multicast = local.address().is_multicast();
    asio::io_context loop;
    auto socket = openSocket<UdpSocket>(loop, local.protocol());
    orLinkError("cannot listen", [&] {
        socket.set_option(UdpSocket::receive_buffer_size(8 << 20)); // The kernel grants at most net.core.rmem_max.
        // All listeners to a group get each datagram. On a plain port, a second listener would take the first's.
        socket.set_option(UdpSocket::reuse_address(multicast));
        socket.bind(local);
    });
    if (multicast) {
        joinGroup(socket.native_handle(), local, interface);
    }
    const Endpoint bound = toEndpoint(socket.local_endpoint());
    return {{socket.release(), "cannot listen"}, bound};
}

BoundUdpSocket adoptUdp(Descriptor socket)
{
    const Endpoint bound = toEndpoint(addressOf<udp::endpoint>(socket));
    return {std::move(socket), bound};
}

UdpSocket openUdpSender(asio::io_context& loop, const udp::endpoint& to, const std::string& interface, int hops)
{
    auto socket = openSocket<UdpSocket>(loop, to.protocol());
    orLinkError("cannot open a socket", [&] { socket.set_option(UdpSocket::broadcast(true)); });
    const int index = interface.empty() ? 0 : findInterfaces(interface).front();
    if (to.address().is_multicast()) {
        constexpr const char* failure = "cannot send to the multicast group";
        const int handle = socket.native_handle();
        if (!(to.address().is_v6() ? setOption(handle, IPPROTO_IPV6, IPV6_MULTICAST_IF, index)
                                   : setOption(handle, IPPROTO_IP, IP_MULTICAST_IF, ip_mreqn{{}, {}, index}))) {
            throw systemError(failure);
        }
        orLinkError(failure, [&] { socket.set_option(asio::ip::multicast::hops(hops)); });
    }
    return socket;
}

std::optional<std::uint32_t> datagramsDropped(const Descriptor& socket)
{
    // Asio has no such option. SO_RXQ_OVFL reports only with the next datagram, and so misses the end of a burst.
    std::array<std::uint32_t, SK_MEMINFO_VARS> counters{};
    socklen_t size = sizeof counters;
    const bool known = getsockopt(socket.get(), SOL_SOCKET, SO_MEMINFO, counters.data(), &size) == 0;
    return known ? std::optional(counters[SK_MEMINFO_DROPS]) : std::nullopt;
}

} // namespace tidemark
