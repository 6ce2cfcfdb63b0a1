#include "engine/net/sockets.h"

#include "engine/net/background_call.h"
#include "engine/net/link_error.h"

#include <QNetworkInterface>

#include <linux/sock_diag.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace tidemark {
namespace {

template <class Value>
bool setOption(const Descriptor& socket, int level, int name, const Value& value)
{
    return setsockopt(socket.get(), level, name, &value, sizeof value) == 0;
}

bool isV6(const Address& address)
{
    return address.storage.ss_family == AF_INET6;
}

Descriptor openSocket(const Address& address, int type)
{
    return {socket(address.storage.ss_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "cannot open a socket"};
}

/// A peer whose cable is pulled sends no goodbye. This notices within half a minute.
void tuneConnection(const Descriptor& socket)
{
    setOption(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
    setOption(socket, IPPROTO_TCP, TCP_KEEPIDLE, 10);
    setOption(socket, IPPROTO_TCP, TCP_KEEPINTVL, 5);
    setOption(socket, IPPROTO_TCP, TCP_KEEPCNT, 3);
    setOption(socket, IPPROTO_TCP, TCP_NODELAY, 1);
}

/// 0, or an error number.
int connectTo(const Descriptor& socket, const Address& address, const Stop& stop)
{
    if (connect(socket.get(), address.get(), address.size) != 0 && errno != EINPROGRESS) {
        return errno;
    }
    for (Duration waited{}; !waitToWrite(socket.get(), pollInterval); waited += pollInterval) {
        throwIfStopped(stop);
        if (waited > answerTimeout) {
            return ETIMEDOUT;
        }
    }
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
    // Trying a closed port of this machine for long enough connects a socket to itself.
    return error == 0 && localAddress(socket).endpoint().text() == address.endpoint().text() ? ECONNREFUSED : error;
}

void bindTo(const Descriptor& socket, const Address& address)
{
    if (bind(socket.get(), address.get(), address.size) != 0) {
        throw systemError("cannot listen");
    }
}

/// The numbers of those that are up and have this name or address; of all that are up if it is empty.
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

void joinGroup(const Descriptor& socket, const Address& group, const std::string& interface)
{
    bool joined = false;
    for (const int number : findInterfaces(interface)) {
        const group_req request{static_cast<std::uint32_t>(number), group.storage};
        joined = setOption(socket, isV6(group) ? IPPROTO_IPV6 : IPPROTO_IP, MCAST_JOIN_GROUP, request) || joined;
    }
    if (!joined) {
        throw systemError("cannot join the multicast group");
    }
    // Otherwise it would also get what other programs have joined on other interfaces.
    setOption(socket, isV6(group) ? IPPROTO_IPV6 : IPPROTO_IP, isV6(group) ? IPV6_MULTICAST_ALL : IP_MULTICAST_ALL, 0);
}

} // namespace

Endpoint Address::endpoint() const
{
    static_assert(offsetof(sockaddr_in, sin_port) == offsetof(sockaddr_in6, sin6_port));
    return {QHostAddress(get()).toString().toStdString(), ntohs(reinterpret_cast<const sockaddr_in*>(get())->sin_port)};
}

bool Address::isMulticast() const
{
    return QHostAddress(get()).isMulticast();
}

std::string_view Address::bytes() const
{
    return {reinterpret_cast<const char*>(&storage), hostBytes().end()};
}

std::string_view Address::hostBytes() const
{
    const std::string_view all(reinterpret_cast<const char*>(&storage), sizeof storage);
    return isV6(*this) ? all.substr(offsetof(sockaddr_in6, sin6_addr), sizeof(in6_addr))
                       : all.substr(offsetof(sockaddr_in, sin_addr), sizeof(in_addr));
}

std::vector<Address> resolve(const Endpoint& endpoint, const Stop& stop)
{
    const auto lookUp = [endpoint] {
        addrinfo hints{};
        hints.ai_socktype = SOCK_STREAM;
        addrinfo* first = nullptr;
        if (const int error = getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &first);
            error != 0) {
            throw LinkError("cannot find " + endpoint.host + ": " + gai_strerror(error));
        }
        const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);
        std::vector<Address> addresses;
        for (const addrinfo* each = first; each != nullptr; each = each->ai_next) {
            addresses.push_back({{}, each->ai_addrlen});
            std::memcpy(&addresses.back().storage, each->ai_addr, each->ai_addrlen);
        }
        std::ranges::stable_partition(addresses, std::not_fn(isV6));
        return addresses;
    };
    return runBackgroundCall(lookUp, stop);
}

Address localAddress(const Descriptor& socket)
{
    Address address;
    getsockname(socket.get(), address.get(), &address.size);
    return address;
}

Descriptor connectTcp(const Endpoint& endpoint, const Stop& stop)
{
    int firstError = 0;
    for (const Address& address : resolve(endpoint, stop)) {
        Descriptor socket = openSocket(address, SOCK_STREAM);
        const int error = connectTo(socket, address, stop);
        if (error == 0) {
            tuneConnection(socket);
            return socket;
        }
        firstError = firstError != 0 ? firstError : error;
    }
    throw systemError("cannot connect", firstError);
}

Descriptor listenTcp(const Endpoint& endpoint, const Stop& stop)
{
    const Address address = resolve(endpoint, stop).front();
    Descriptor socket = openSocket(address, SOCK_STREAM);
    setOption(socket, SOL_SOCKET, SO_REUSEADDR, 1);
    bindTo(socket, address);
    if (listen(socket.get(), SOMAXCONN) != 0) {
        throw systemError("cannot listen");
    }
    return socket;
}

Descriptor acceptClient(const Descriptor& listener, Address& client)
{
    const int number = accept4(listener.get(), client.get(), &client.size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (number < 0 && (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED)) {
        return {};
    }
    Descriptor socket(number, "cannot accept a client");
    tuneConnection(socket);
    return socket;
}

Descriptor bindUdp(const Endpoint& endpoint, const std::string& interface, const Stop& stop)
{
    const Address address = resolve(endpoint, stop).front();
    Descriptor socket = openSocket(address, SOCK_DGRAM);
    setOption(socket, SOL_SOCKET, SO_RCVBUF, 8 << 20); // The kernel grants at most net.core.rmem_max.
    // Listeners to a group all get each datagram. On a plain port, a second one would take them from the first.
    setOption(socket, SOL_SOCKET, SO_REUSEADDR, address.isMulticast() ? 1 : 0);
    bindTo(socket, address);
    if (address.isMulticast()) {
        joinGroup(socket, address, interface);
    }
    return socket;
}

Descriptor openUdpSender(const Address& to, const std::string& interface, int hops)
{
    Descriptor socket = openSocket(to, SOCK_DGRAM);
    setOption(socket, SOL_SOCKET, SO_BROADCAST, 1);
    const int number = interface.empty() ? 0 : findInterfaces(interface).front();
    if (to.isMulticast() && !(isV6(to) ? setOption(socket, IPPROTO_IPV6, IPV6_MULTICAST_IF, number) &&
                                             setOption(socket, IPPROTO_IPV6, IPV6_MULTICAST_HOPS, hops)
                                       : setOption(socket, IPPROTO_IP, IP_MULTICAST_IF, ip_mreqn{{}, {}, number}) &&
                                             setOption(socket, IPPROTO_IP, IP_MULTICAST_TTL, hops))) {
        throw systemError("cannot send to the multicast group");
    }
    return socket;
}

std::optional<std::uint32_t> datagramsDropped(const Descriptor& socket)
{
    // SO_RXQ_OVFL would tell only with the next datagram, and so never of the end of a burst.
    std::array<std::uint32_t, SK_MEMINFO_VARS> counters{};
    socklen_t size = sizeof counters;
    const bool told = getsockopt(socket.get(), SOL_SOCKET, SO_MEMINFO, counters.data(), &size) == 0;
    return told ? std::optional(counters[SK_MEMINFO_DROPS]) : std::nullopt;
}

} // namespace tidemark
