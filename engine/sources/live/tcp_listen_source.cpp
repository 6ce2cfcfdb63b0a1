#include "allow_list.h"
#include "client_pool.h"
#include "link_error.h"
#include "live_source.h"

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
    void receive(Inlet& inlet) override
    {
        Descriptor listener;
        keepTrying(inlet, [&] { listener = listenTcp(m_endpoint, inlet.stop()); });
        const std::string listening = "listening on " + localAddress(listener).endpoint().text();
        inlet.tell(LinkNews::Up, listening);
        ClientPool clients(inlet, spec().columns);
        for (std::size_t told = 0;;) {
            throwIfStopped(inlet.stop());
            try {
                if (waitToRead(listener.get(), glance)) {
                    admit(listener, clients, inlet);
                }
            } catch (const LinkError& error) { // Out of descriptors, say. Those who are in stay.
                inlet.tell(LinkNews::Trouble, error.what());
                sleepFor(glance, inlet.stop());
            }
            if (const std::size_t count = clients.size(); std::exchange(told, count) != count) {
                inlet.tell(LinkNews::Detail, fmt::format("{}, {} client{}", listening, count, count == 1 ? "" : "s"));
            }
        }
    }

    void admit(const Descriptor& listener, ClientPool& clients, Inlet& inlet) const
    {
        Address address;
        Descriptor socket = acceptClient(listener, address);
        if (!socket) {
            return;
        }
        const Endpoint peer = address.endpoint();
        if (!m_allowed.allows(address)) {
            inlet.tell(LinkNews::Trouble, "refused a client from " + peer.host + ", which allow= does not name");
        } else if (clients.size() >= m_mostClients) {
            inlet.tell(LinkNews::Trouble, fmt::format("refused a client from {}: the limit is {}, and clients= sets it",
                                                      peer.host, m_mostClients));
        } else {
            inlet.tell(LinkNews::Event, "the client " + peer.text() + " has connected");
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
