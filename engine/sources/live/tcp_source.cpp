#include "engine/net/sockets.h"
#include "engine/sources/live/byte_stream.h"
#include "engine/sources/live/live_source.h"

namespace tidemark {
namespace {

class TcpSource final : public LiveSource {
public:
    TcpSource(const SourceSpec& spec, Endpoint server)
        : LiveSource(spec, "Check that the server sends without being asked, and ends each line."),
          m_server(std::move(server))
    {
    }

private:
    void receive(LiveOutput& output) override
    {
        RowGatherer rows(output);
        ByteStream stream(output.title(), output.title(), spec().columns, Medium::Link, rows);
        keepTrying(output, [&] {
            std::optional<Descriptor> kept = stream.takeOver();
            const Descriptor socket = kept ? *std::move(kept) : connectTcp(m_server, output.stop());
            output.reportLink(LinkEventKind::Up, "connected");
            stream.readToEnd(socket.get(), output.stop());
            throw LinkError("the server has closed the connection");
        });
    }

    Endpoint m_server;
};

} // namespace

std::unique_ptr<Source> createTcpSource(const SourceSpec& spec)
{
    const Url url = Url::parse(spec.inputs.front());
    url.allowOnly({});
    return std::make_unique<TcpSource>(spec, url.endpoint());
}

} // namespace tidemark
