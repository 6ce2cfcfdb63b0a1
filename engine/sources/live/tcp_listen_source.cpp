#include "engine/net/allow_list.h"
#include "engine/net/handover.h"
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
        std::optional<TcpListener> listener;
        keepTrying(output, [&] {
            std::vector<handover::Item> kept = handover::take(output.title());
            kept.empty() ? listener.emplace(m_endpoint, output.stop())
                         : listener.emplace(std::move(kept.front().descriptor));
        });
        const std::string listening = "listening on " + listener->localEndpoint().text();
        output.reportLink(LinkEventKind::Up, listening);
        ClientPool clients(output, spec().columns, listener->localEndpoint().port);
        for (std::size_t reported = 0; !output.stopping();) {
            try {
                if (std::optional<TcpListener::Client> client = listener->accept()) {
                    admit(std::move(*client), clients, output);
                }
            } catch (const LinkError& error) { // Such as a lack of memory. Connected clients stay.
                output.reportLink(LinkEventKind::Trouble, error.what());
                sleepFor(pollInterval, output.stop());
            }
            if (const std::size_t count = clients.size(); std::exchange(reported, count) != count) {
                output.reportLink(LinkEventKind::Detail,
                                  fmt::format("{}, {} client{}", listening, count, count == 1 ? "" : "s"));
            }
        }
        if (handover::isUnderWay()) {
            handover::leave(output.title(), listener->descriptor());
        }
        throw Stopped();
    }

    void admit(TcpListener::Client client, ClientPool& clients, LiveOutput& output) const
    {
        const Endpoint peer = toEndpoint(client.peer);
        const auto refuse = [&](const std::string& cause) {
            output.report(RefusedSenders{1});
            output.reportLink(LinkEventKind::Trouble, "refused a client from " + peer.host + cause);
        };
        if (!m_allowed.allows(client.peer)) {
            refuse(", which allow= does not name");
        } else if (!client.socket) {
            refuse(": too many files are open, and ulimit -n sets the limit");
        } else if (clients.size() >= m_mostClients) {
            refuse(fmt::format(": the limit is {}, and clients= sets it", m_mostClients));
        } else {
            try {
                output.reportLink(LinkEventKind::Event, "the client " + peer.text() + " has connected");
                clients.add(std::move(client.socket), peer);
            } catch (const std::runtime_error& error) { // There is no descriptor or thread left to serve it with.
                refuse(std::string(": ") + error.what());
            }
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
