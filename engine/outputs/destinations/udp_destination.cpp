#include "engine/net/sockets.h"
#include "engine/outputs/destinations/destination.h"

#include <fmt/format.h>

namespace tidemark {
namespace {

/// Sends one message in each datagram, so that a receiver's count of dropped datagrams is also a count of updates.
class UdpDestination final : public Destination {
public:
    UdpDestination(const Url& url, MessageContent content)
        : m_endpoint(url.endpoint()), m_interface(url.setting("interface")),
          m_hops(static_cast<int>(url.number("ttl", 1, 0, 255))), m_binary(content.format == WireFormat::Binary)
    {
    }

    void open(const StopCheck& stop) override
    {
        m_receiver = {resolve(m_endpoint.host, stop).front(), m_endpoint.port};
        m_socket = openUdpSender(m_loop, m_receiver, m_interface, m_hops);
    }

    void send(const Messages& messages, Progress& done, const StopCheck& stop) override
    {
        while (done < messages.size()) {
            const std::string_view message = messages[done];
            std::error_code error;
            m_socket->send_to(asio::buffer(message), m_receiver, 0, error);
            if (!error) {
                ++done;
            } else if (error == asio::error::message_size) {
                discard(messages, done, done,
                        fmt::format("it does not fit a datagram, which holds 65,507; use {}TCP",
                                    m_binary ? "" : "--format binary, or "));
            } else if (error == asio::error::would_block || error == asio::error::interrupted) {
                throwIfStopped(stop);
                waitUntilReady(*m_socket, UdpSocket::wait_write);
            } else {
                throw systemError("cannot send", error.value());
            }
        }
    }

    void close() override { m_socket.reset(); }

private:
    Endpoint m_endpoint;
    std::string m_interface;
    int m_hops;
    bool m_binary;
    asio::ip::udp::endpoint m_receiver;
    asio::io_context m_loop;
    std::optional<UdpSocket> m_socket;
};

} // namespace

std::unique_ptr<Destination> createUdpDestination(const Url& url, MessageContent content)
{
    url.allowOnly({"interface", "ttl"});
    return std::make_unique<UdpDestination>(url, content);
}

} // namespace tidemark
