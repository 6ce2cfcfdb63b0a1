#include "engine/formats/wire/message_reader.h"
#include "engine/net/allow_list.h"
#include "engine/sources/live/live_source.h"
#include "engine/sources/live/row_gatherer.h"

#include <array>

namespace tidemark {
namespace {

using Sender = asio::ip::udp::endpoint;

/// The bytes of the sender's IP address, which are the same for all ports of a host.
std::string_view hostKey(const Sender& sender)
{
    const char* const bytes = reinterpret_cast<const char*>(sender.data());
    return sender.data()->sa_family == AF_INET6
               ? std::string_view(bytes + offsetof(sockaddr_in6, sin6_addr), sizeof(in6_addr))
               : std::string_view(bytes + offsetof(sockaddr_in, sin_addr), sizeof(in_addr));
}

/// The bytes of the sender's port and IP address.
std::string_view senderKey(const Sender& sender)
{
    return {reinterpret_cast<const char*>(sender.data()), hostKey(sender).end()};
}

/// Receives many datagrams with one system call. Asio would make a call for each.
class Datagrams {
public:
    static constexpr std::size_t most = 64;

    /// Returns how many datagrams were received. It does not wait.
    std::size_t receive(const Descriptor& socket)
    {
        for (std::size_t i = 0; i < most; ++i) {
            m_pieces.at(i) = {m_bytes.get() + i * longest, longest};
            m_headers.at(i).msg_hdr = {m_senders.at(i).data(), sizeof(sockaddr_in6), &m_pieces.at(i), 1, {}, 0, 0};
        }
        const int count = recvmmsg(socket.get(), m_headers.data(), most, MSG_DONTWAIT, nullptr);
        if (count < 0 && errno != EAGAIN && errno != EINTR) {
            throw systemError("cannot receive");
        }
        return std::max(count, 0);
    }

    std::string_view bytes(std::size_t i) const { return {m_bytes.get() + i * longest, m_headers.at(i).msg_len}; }
    const Sender& sender(std::size_t i) const { return m_senders.at(i); }

private:
    static constexpr std::size_t longest = std::size_t{64} << 10;

    std::unique_ptr<char[]> m_bytes = std::make_unique_for_overwrite<char[]>(most * longest);
    std::array<iovec, most> m_pieces{};
    std::array<Sender, most> m_senders{};
    std::array<mmsghdr, most> m_headers{};
};

class UdpSource final : public LiveSource {
public:
    UdpSource(const SourceSpec& spec, const Url& url)
        : LiveSource(spec, listenerAdvice("udp", url.endpoint())), m_endpoint(url.endpoint()),
          m_interface(url.setting("interface")), m_allowed(url)
    {
    }

private:
    void receive(LiveOutput& output) override
    {
        RowGatherer rows(output);
        MessageReader reader(output.title(), spec().columns, rows);
        keepTrying(output, [&] {
            const auto [socket, local] = bindUdp(m_endpoint, m_interface, output.stop());
            output.reportLink(LinkEventKind::Up, "listening on " + local.text());
            if (!datagramsDropped(socket)) {
                output.reportLink(LinkEventKind::Event, "this system does not tell how many datagrams it drops");
            }
            m_dropped = 0;
            while (!output.stopping()) {
                // A wait through Asio takes one more system call, which a steady stream would pay for each datagram.
                if (waitToRead(socket.get(), pollInterval)) {
                    readWaiting(socket, reader, rows, output);
                }
            }
            // The datagrams in the kernel's buffer count as received. The time limit ends this under a flood.
            const Instant limit = WallClock::now() + 4 * pollInterval;
            while (readWaiting(socket, reader, rows, output) > 0 && WallClock::now() < limit) {
            }
        });
    }

    /// Returns how many datagrams were waiting.
    std::size_t readWaiting(const Descriptor& socket, MessageReader& reader, RowGatherer& rows, LiveOutput& output)
    {
        const std::size_t count = m_datagrams.receive(socket);
        for (std::size_t i = 0; i < count; ++i) {
            if (const Sender& sender = m_datagrams.sender(i); m_allowed.allows(sender)) {
                rows.begin({output.title()}, m_datagrams.bytes(i).size());
                reader.read(m_datagrams.bytes(i), senderKey(sender), hostKey(sender));
            } else {
                output.dropped(1, "dropped a datagram from " + formatAddress(sender.address()) +
                                      ", which allow= does not name");
            }
        }
        rows.describe(&reader.layout());
        rows.flush();
        if (const std::uint32_t dropped = datagramsDropped(socket).value_or(0); dropped != m_dropped) {
            output.dropped(dropped - m_dropped,
                           "the kernel dropped datagrams that were not read in time; send more slowly, or by TCP");
            m_dropped = dropped;
        }
        return count;
    }

    Endpoint m_endpoint;
    std::string m_interface;
    AllowList m_allowed;
    Datagrams m_datagrams;
    std::uint32_t m_dropped = 0;
};

} // namespace

std::unique_ptr<Source> createUdpSource(const SourceSpec& spec)
{
    const Url url = Url::parse(spec.inputs.front());
    url.allowOnly({"allow", "interface"});
    return std::make_unique<UdpSource>(spec, url);
}

} // namespace tidemark
