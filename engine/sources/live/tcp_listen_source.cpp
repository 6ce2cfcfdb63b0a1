#include "engine/net/allow_list.h"
#include "engine/net/link_error.h"
#include "engine/sources/live/client_pool.h"
#include "engine/sources/live/live_source.h"

#include <fmt/format.h>

namespace tidemark {
namespace {

class TcpListenSource final : public LiveSource {
public:
    TcpListenSource(const SourceSpec& spec, const Url& url)
        : LiveSource(spec, listenerAdvice("tcp", url.endpoint())), m_endpoint(url.endpoint()), m_allowed(url),
          m_mostClients(url.number("clients", 256, 1, 4096))
    {
    }

private:
    void receive(LiveOutput& output) override
    {
        Descriptor listener;
        keepTrying(output, [&] { listener = listenTcp(m_endpoint, output.stop()); });
        const std::string listening = "listening on " + localAddress(listener).endpoint().text();
        output.tell(LinkEventKind::Up, listening);
        ClientPool clients(output, spec().columns);
        for (std::size_t told = 0;;) {
            throwIfStopped(output.stop());
            try {
                if (waitToRead(listener.get(), pollInterval)) {
                    admit(listener, clients, output);
                }
            } catch (const LinkError& error) { // Out of descriptors, say. Those who are in stay.
                output.tell(LinkEventKind::Trouble, error.what());
                sleepFor(pollInterval, output.stop());
            }
            if (const std::size_t count = clients.size(); std::exchange(told, count) != count) {
                output.tell(LinkEventKind::Detail,
                            fmt::format("{}, {} client{}", listening, count, count == 1 ? "" : "s"));
            }
        }
    }

    void admit(const Descriptor& listener, ClientPool& clients, LiveOutput& output) const
    {
        Address address;
        Descriptor socket = acceptClient(listener, address);
        if (!socket) {
            return;
        }
        const Endpoint peer = address.endpoint();
        if (!m_allowed.allows(address)) {
            output.tell(LinkEventKind::Trouble, "refused a client from " + peer.host + ", which allow= does not name");
        } else if (clients.size() >= m_mostClients) {
            output.tell(LinkEventKind::Trouble,
                        fmt::format("refused a client from {}: the limit is {}, and clients= sets it", peer.host,
                                    m_mostClients));
        } else {
            output.tell(LinkEventKind::Event, "the client " + peer.text() + " has connected");
            clients.add(std::move(socket), peer.text());
        }
    }

    Endpoint m_endpoint;
    AllowList m_allowed;
    std::size_t m_mostClients;
};

} // namespace

std::unique_ptr<Source> createTcpListenSource(const SourceSpec& spec)
{
    const Url url = Url::parse(spec.inputs.front());
    url.allowOnly({"allow", "clients"});
    return std::make_unique<TcpListenSource>(spec, url);
}

} // namespace tidemark
