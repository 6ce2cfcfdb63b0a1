#include "byte_stream.h"
#include "link_error.h"
#include "live_source.h"
#include "sockets.h"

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
    void receive(Inlet& inlet) override
    {
        RowGatherer rows(inlet);
        ByteStream stream(inlet.title(), inlet.title(), spec().columns, Medium::Link, rows);
        keepTrying(inlet, [&] {
            const Descriptor socket = connectTcp(m_server, inlet.stop());
            inlet.tell(LinkNews::Up, "connected");
            stream.readToEnd(socket.get(), inlet.stop());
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
