#include "engine/core/timing/idle_wait.h"
#include "engine/formats/text/line_parts.h"
#include "engine/formats/wire/frame.h"
#include "engine/formats/wire/message_reader.h"
#include "engine/net/allow_list.h"
#include "engine/net/handover.h"
#include "engine/sources/live/live_source.h"
#include "engine/sources/live/row_gatherer.h"
#include "engine/sources/live/sender_names.h"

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
    bool isCut(std::size_t i) const { return (m_headers.at(i).msg_hdr.msg_flags & MSG_TRUNC) != 0; }
    const Sender& sender(std::size_t i) const { return m_senders.at(i); }

private:
    static constexpr std::size_t longest = std::size_t{64} << 10;

    std::unique_ptr<char[]> m_bytes = std::make_unique_for_overwrite<char[]>(most * longest);
    std::array<iovec, most> m_pieces{};
    std::array<Sender, most> m_senders{};
    std::array<mmsghdr, most> m_headers{};
};

/// A wait through Asio takes one more system call, which a steady stream would pay for each datagram.
struct AwaitedDatagram final : Awaited {
    explicit AwaitedDatagram(const Descriptor& from) : socket(from.get()) {}

    void sleepUntil(Instant deadline) override { hasCome = waitToRead(socket, deadline - WallClock::now()); }

    bool pollFor(Duration length) override
    {
        for (const Instant end = WallClock::now() + length; !hasCome && WallClock::now() < end;) {
            hasCome = waitToRead(socket, {});
        }
        return hasCome;
    }

    int socket;
    bool hasCome = false;
};

/// Reads the datagrams of one bound socket.
class UdpReceiver {
public:
    UdpReceiver(BoundUdpSocket bound, const AllowList& allowed, const ColumnChoice& choice, LiveOutput& output)
        : m_socket(std::move(bound.socket)), m_allowed(allowed), m_output(output), m_rows(output),
          m_names(output, bound.local.port), m_ownRows(output.title(), m_rows, [this] { return nameOfSender(); }),
          m_reader(output.title(), choice, m_ownRows)
    {
    }

    void readUntilStopped()
    {
        if (!datagramsDropped(m_socket)) {
            m_output.reportLink(LinkEventKind::Event, "this system does not tell how many datagrams it drops");
        }
        for (IdleWait idle(systemClock()); !m_output.stopping();) {
            AwaitedDatagram datagram(m_socket);
            idle.waitUntil(datagram, WallClock::now() + pollInterval);
            if (datagram.hasCome) {
                idle.noteBatch();
                readWaiting();
            }
        }
        // The datagrams in the kernel's buffer count as received. The time limit ends this under a flood.
        const Instant limit = WallClock::now() + 4 * pollInterval;
        while (readWaiting() > 0 && WallClock::now() < limit) {
        }
    }

private:
    /// Returns how many datagrams were waiting.
    std::size_t readWaiting()
    {
        const std::size_t count = m_datagrams.receive(m_socket);
        for (std::size_t i = 0; i < count; ++i) {
            m_sender = &m_datagrams.sender(i);
            if (!m_allowed.allows(*m_sender)) {
                refuseSender();
            } else if (m_datagrams.isCut(i)) {
                m_output.dropped(1, "dropped a datagram of over 64 KiB, which could not be read whole");
            } else {
                m_rows.begin({m_output.title()}, m_datagrams.bytes(i).size());
                m_reader.read(withoutSplitLines(m_datagrams.bytes(i)), senderKey(*m_sender), hostKey(*m_sender));
            }
        }
        m_rows.describe(&m_reader.layout());
        m_rows.flush();
        if (const std::uint32_t dropped = datagramsDropped(m_socket).value_or(0); dropped != m_dropped) {
            m_output.dropped(dropped - m_dropped,
                             "the kernel dropped datagrams that were not read in time; send more slowly, or by TCP");
            m_dropped = dropped;
        }
        return count;
    }

    /// netcat and socat cut a long text into datagrams of whole blocks, wherever its lines end. The two parts of a line
    /// are not joined, because a datagram between them may be lost.
    std::string_view withoutSplitLines(std::string_view datagram)
    {
        if (datagram.starts_with(frameStart)) {
            return datagram;
        }
        const bool startsInLine =
            !m_sendersInLine.isEmpty() && m_sendersInLine.remove(std::string(senderKey(*m_sender)));
        const std::size_t lastStart = datagram.rfind('\n') + 1;
        const bool endsInLine = isWholeBlocks(datagram.size()) && lastStart < datagram.size() &&
                                (startsInLine || (lastStart > 0 && !datagram.ends_with('}')));
        if (endsInLine) {
            m_sendersInLine.insert(std::string(senderKey(*m_sender)), new bool());
            datagram = datagram.substr(0, lastStart);
        }
        if (endsInLine && lastStart > 0) {
            m_rows.badRow(1, "a line is split between two datagrams; send whole lines, or use TCP");
        }
        return startsInLine ? datagram.substr(std::min(datagram.find('\n'), datagram.size())) : datagram;
    }

    void refuseSender()
    {
        const std::string host = formatAddress(m_sender->address());
        if (m_refusedHosts[host] == nullptr) {
            m_refusedHosts.insert(host, new bool());
            m_output.report(RefusedSenders{1});
        }
        m_output.dropped(1, "dropped a datagram from " + host + ", which allow= does not name");
    }

    std::string_view nameOfSender()
    {
        if (m_name.empty() || *m_sender != m_namedSender) {
            m_namedSender = *m_sender;
            m_name = m_names.nameOf(formatAddress(m_sender->address()), m_sender->port());
        }
        return m_name;
    }

    Descriptor m_socket;
    const AllowList& m_allowed;
    LiveOutput& m_output;
    RowGatherer m_rows;
    DatagramNames m_names;
    SenderRows m_ownRows;
    MessageReader m_reader;
    Datagrams m_datagrams;
    std::uint32_t m_dropped = 0;
    /// Those refused most recently, so that each counts once. The values are not used.
    QCache<std::string, bool> m_refusedHosts{4096};
    /// Those whose last datagram ended in the middle of a line. The values are not used.
    QCache<std::string, bool> m_sendersInLine{4096};
    /// The sender of the datagram that is being read.
    const Sender* m_sender = nullptr;
    /// The last sender that named no station, and the name that it was given.
    Sender m_namedSender;
    std::string m_name;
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
        keepTrying(output, [&] {
            std::vector<handover::Item> kept = handover::take(output.title());
            BoundUdpSocket bound = kept.empty() ? bindUdp(m_endpoint, m_interface, output.stop())
                                                : adoptUdp(std::move(kept.front().descriptor));
            const int socket = bound.socket.get();
            const std::string listening = "listening on " + bound.local.text();
            UdpReceiver receiver(std::move(bound), m_allowed, spec().columns, output);
            output.reportLink(LinkEventKind::Up, listening);
            receiver.readUntilStopped();
            if (handover::isUnderWay()) {
                handover::leave(output.title(), socket);
            }
        });
    }

    Endpoint m_endpoint;
    std::string m_interface;
    AllowList m_allowed;
};

} // namespace

std::unique_ptr<Source> createUdpSource(const SourceSpec& spec)
{
    const Url url = Url::parse(spec.inputs.front());
    url.allowOnly({"allow", "interface"});
    return std::make_unique<UdpSource>(spec, url);
}

} // namespace tidemark
