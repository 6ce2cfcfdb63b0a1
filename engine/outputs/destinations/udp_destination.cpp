#include "engine/net/sockets.h"
#include "engine/outputs/destinations/destination.h"

#include <fmt/format.h>

#include <poll.h>

namespace tidemark {
namespace {

/// Sends one message in each datagram, so that a receiver's count of dropped datagrams is also a count of updates.
///
/// The socket is connected, so that it learns of datagrams that the other machine turns away. Each such report fails
/// the next call instead, and stands for at least one lost datagram.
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
        if (::connect(m_socket->native_handle(), m_receiver.data(), static_cast<socklen_t>(m_receiver.size())) != 0) {
            throw systemError("cannot send");
        }
    }

    void send(const Messages& messages, Progress& done, const StopCheck& stop) override
    {
        while (done < messages.size()) {
            const std::string_view message = messages[done];
            std::error_code error;
            m_socket->send(asio::buffer(message), 0, error);
            if (!error) {
                m_lastStation = messages.station(done);
                m_lastBytes = message.size();
                ++done;
            } else if (error == asio::error::message_size && message.size() > mostBytes) {
                discard(messages, done, done,
                        fmt::format("it does not fit a datagram, which holds 65,507; use {}TCP",
                                    m_binary ? "" : "--format binary, or "));
            } else if (error == asio::error::connection_refused || error == asio::error::message_size) {
                throwIfStopped(stop);
                countTurnedAway(error.value());
            } else if (error == asio::error::would_block || error == asio::error::interrupted) {
                throwIfStopped(stop);
                waitUntilReady(*m_socket, UdpSocket::wait_write);
            } else {
                throw systemError("cannot send", error.value());
            }
        }
        idle();
    }

    void idle() override
    {
        int error = 0;
        socklen_t size = sizeof error;
        if (getsockopt(m_socket->native_handle(), SOL_SOCKET, SO_ERROR, &error, &size) == 0 && error != 0) {
            countTurnedAway(error);
        }
    }

    void finish(const StopCheck& /*stop*/) override
    {
        pollfd report{m_socket->native_handle(), 0, 0};
        poll(&report, 1, m_receiver.address().is_loopback() ? 0 : pollIntervalMs);
        idle();
    }

    void close() override { m_socket.reset(); }

private:
    static constexpr std::size_t mostBytes = 65'507;

    void countTurnedAway(int error) const
    {
        tellLost(m_lastStation, m_lastBytes,
                 fmt::format("{} ({})", error == ECONNREFUSED ? "nothing listens at that port" : "it was turned away",
                             std::generic_category().message(error)));
    }

    Endpoint m_endpoint;
    std::string m_interface;
    int m_hops;
    bool m_binary;
    asio::ip::udp::endpoint m_receiver;
    std::string m_lastStation;
    std::size_t m_lastBytes = 0;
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
