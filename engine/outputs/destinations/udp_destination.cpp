#include "engine/net/link_error.h"
#include "engine/net/sockets.h"
#include "engine/outputs/destinations/destination.h"

#include <fmt/format.h>

namespace tidemark {
namespace {

/// One message a datagram, so that a receiver's count of dropped datagrams is one of updates.
class UdpDestination final : public Destination {
public:
    UdpDestination(const Url& url, Cargo cargo)
        : m_endpoint(url.endpoint()), m_interface(url.setting("interface")),
          m_hops(static_cast<int>(url.number("ttl", 1, 0, 255))), m_binary(cargo.format == WireFormat::Binary)
    {
    }

    void open(const Stop& stop) override
    {
        m_address = resolve(m_endpoint, stop).front();
        m_socket = openUdpSender(m_address, m_interface, m_hops);
    }

    void send(const Messages& messages, Progress& done, const Stop& stop) override
    {
        while (done < messages.size()) {
            const std::string_view message = messages[done];
            if (sendto(m_socket.get(), message.begin(), message.size(), 0, m_address.get(), m_address.size) >= 0) {
                ++done;
            } else if (errno == EMSGSIZE) {
                throw Refused(fmt::format("an update of {} bytes does not fit a datagram, which holds 65,507; "
                                          "use {}TCP",
                                          message.size(), m_binary ? "" : "--format binary, or "));
            } else if (errno == EAGAIN || errno == EINTR) {
                throwIfStopped(stop);
                waitToWrite(m_socket.get(), pollInterval);
            } else {
                throw systemError("cannot send");
            }
        }
    }

    void close() override { m_socket = {}; }

private:
    Endpoint m_endpoint;
    std::string m_interface;
    int m_hops;
    bool m_binary;
    Address m_address;
    Descriptor m_socket;
};

} // namespace

std::unique_ptr<Destination> createUdpDestination(const Url& url, Cargo cargo)
{
    url.allowOnly({"interface", "ttl"});
    return std::make_unique<UdpDestination>(url, cargo);
}

} // namespace tidemark
