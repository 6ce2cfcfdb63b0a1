#include "engine/net/http_client.h"
#include "engine/outputs/destinations/destination.h"

namespace tidemark {
namespace {

const char* mediaTypeOf(WireFormat format)
{
    if (format == WireFormat::Json) {
        return "application/x-ndjson";
    }
    return format == WireFormat::Csv ? "text/csv" : "application/octet-stream";
}

/// Posts all that is waiting as one body.
class HttpDestination final : public Destination {
public:
    HttpDestination(const Url& url, WireFormat format) : m_settings(url), m_type(mediaTypeOf(format)) {}

    void open(const StopCheck& /*stop*/) override { m_client = std::make_unique<HttpClient>(m_settings); }

    void send(const Messages& messages, Progress& done, const StopCheck& stop) override
    {
        m_client->post(messages.from(done), m_type, stop);
        done = messages.size();
    }

    void close() override { m_client.reset(); }

private:
    HttpSettings m_settings;
    const char* m_type;
    std::unique_ptr<HttpClient> m_client;
};

} // namespace

std::unique_ptr<Destination> createHttpDestination(const Url& url, MessageContent content)
{
    return std::make_unique<HttpDestination>(url, content.format);
}

} // namespace tidemark
