#include "engine/formats/wire/message_reader.h"
#include "engine/net/allow_list.h"
#include "engine/net/link_error.h"
#include "engine/sources/live/live_source.h"
#include "engine/sources/live/row_gatherer.h"

#include <array>

namespace tidemark {
namespace {

/// Room for as many datagrams as one system call takes.
class Datagrams {
public:
    static constexpr std::size_t most = 64;

    /// How many were waiting.
    std::size_t receive(const Descriptor& socket)
    {
        for (std::size_t i = 0; i < most; ++i) {
            m_pieces.at(i) = {m_bytes.get() + i * longest, longest};
            m_headers.at(i).msg_hdr = {m_senders.at(i).get(), sizeof(sockaddr_storage), &m_pieces.at(i), 1, {}, 0, 0};
        }
        const int count = recvmmsg(socket.get(), m_headers.data(), most, MSG_DONTWAIT, nullptr);
        if (count < 0 && errno != EAGAIN && errno != EINTR) {
            throw systemError("cannot receive");
        }
        return std::max(count, 0);
    }

    std::string_view bytes(std::size_t i) const { return {m_bytes.get() + i * longest, m_headers.at(i).msg_len}; }
    const Address& sender(std::size_t i) const { return m_senders.at(i); }

private:
    static constexpr std::size_t longest = std::size_t{64} << 10;

    std::unique_ptr<char[]> m_bytes = std::make_unique_for_overwrite<char[]>(most * longest);
    std::array<iovec, most> m_pieces{};
    std::array<Address, most> m_senders{};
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
            const Descriptor socket = bindUdp(m_endpoint, m_interface, output.stop());
            output.tell(LinkEventKind::Up, "listening on " + localAddress(socket).endpoint().text());
            if (!datagramsDropped(socket)) {
                output.tell(LinkEventKind::Event, "this system does not tell how many datagrams it drops");
            }
            m_dropped = 0;
            while (!output.stopping()) {
                if (waitToRead(socket.get(), pollInterval)) {
                    readWaiting(socket, reader, rows, output);
                }
            }
            // What the kernel holds has been received too. Under a flood there is no end to it.
            const Instant limit = WallClock::now() + 4 * pollInterval;
            while (readWaiting(socket, reader, rows, output) && WallClock::now() < limit) {
            }
        });
    }

    /// False if nothing was.
    bool readWaiting(const Descriptor& socket, MessageReader& reader, RowGatherer& rows, LiveOutput& output)
    {
        const std::size_t count = m_datagrams.receive(socket);
        for (std::size_t i = 0; i < count; ++i) {
            if (const Address& sender = m_datagrams.sender(i); m_allowed.allows(sender)) {
                rows.begin({output.title()}, m_datagrams.bytes(i).size());
                reader.read(m_datagrams.bytes(i), sender.bytes(), sender.hostBytes());
            } else {
                output.dropped(1, "dropped a datagram from " + sender.endpoint().host + ", which allow= does not name");
            }
        }
        rows.describe(&reader.layout());
        rows.flush();
        if (const std::uint32_t dropped = datagramsDropped(socket).value_or(0); dropped != m_dropped) {
            output.dropped(dropped - m_dropped,
                           "the kernel dropped datagrams that were not read in time; send more slowly, or by TCP");
            m_dropped = dropped;
        }
        return count > 0;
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
