#pragma once

#include "engine/net/descriptor.h"
#include "engine/net/url.h"
#include "engine/net/waiting.h"

#include <sys/socket.h>

namespace tidemark {

// All sockets are non-blocking. Failures are LinkErrors.

struct Address {
    sockaddr_storage storage{};
    socklen_t size = sizeof storage;

    sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
    const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
    Endpoint endpoint() const;
    bool isMulticast() const;
    /// The same for all ports of a host.
    std::string_view hostBytes() const;
    /// Up to the end of the host's, which the port comes before.
    std::string_view bytes() const;
};

/// At least one; those of IPv4 come first.
std::vector<Address> resolve(const Endpoint& endpoint, const Stop& stop);
Address localAddress(const Descriptor& socket);

Descriptor connectTcp(const Endpoint& endpoint, const Stop& stop);
Descriptor listenTcp(const Endpoint& endpoint, const Stop& stop);
/// None if no client is waiting.
Descriptor acceptClient(const Descriptor& listener, Address& client);

/// A multicast group is joined on the interface of this name or address, or else on all.
Descriptor bindUdp(const Endpoint& endpoint, const std::string& interface, const Stop& stop);
Descriptor openUdpSender(const Address& to, const std::string& interface, int hops);
/// Since it was opened, modulo 2^32. Nothing if the kernel does not tell.
std::optional<std::uint32_t> datagramsDropped(const Descriptor& socket);

} // namespace tidemark
