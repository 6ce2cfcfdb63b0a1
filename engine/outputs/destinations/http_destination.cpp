#include "engine/net/http_client.h"
#include "engine/net/link_error.h"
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

bool hasStatus(const Refused& refusal, std::string_view status)
{
    return std::string_view(refusal.what()).starts_with("the server answered " + std::string(status));
}

/// Posts all that is waiting as one body. If the server refuses that for its length or content, it posts fewer messages
/// at a time, and discards one that is refused by itself.
class HttpDestination final : public Destination {
public:
    HttpDestination(const Url& url, WireFormat format) : m_settings(url), m_type(mediaTypeOf(format)) {}

    void open(const StopCheck& /*stop*/) override { m_client = std::make_unique<HttpClient>(m_settings); }

    void send(const Messages& messages, Progress& done, const StopCheck& stop) override
    {
        while (done < messages.size()) {
            const std::size_t count = std::min(messages.size() - done, m_mostMessages);
            const std::optional<std::string> refusal = post(messages.from(done, count), stop);
            if (!refusal) {
                done += count;
                m_mostMessages += count == m_mostMessages ? count / 4 + 1 : 0;
            } else if (count > 1) {
                m_mostMessages = count / 2;
            } else {
                discard(messages, done, done, *refusal);
            }
        }
    }

    void close() override { m_client.reset(); }

private:
    /// Returns the cause if the server refuses this body, but may take another.
    std::optional<std::string> post(std::string_view body, const StopCheck& stop)
    {
        try {
            m_client->post(body, m_type, stop);
            m_everTaken = true;
            return std::nullopt;
        } catch (const Refused& refusal) {
            // A server that takes nothing at all may mean the address or the format with these.
            constexpr std::size_t mostBeforeAnyTaken = 50;
            const bool badContent = hasStatus(refusal, "400") || hasStatus(refusal, "422");
            if (hasStatus(refusal, "413") || (badContent && (m_everTaken || ++m_badPosts < mostBeforeAnyTaken))) {
                return refusal.what();
            }
            throw;
        }
    }

    HttpSettings m_settings;
    const char* m_type;
    std::unique_ptr<HttpClient> m_client;
    std::size_t m_mostMessages = SIZE_MAX;
    std::size_t m_badPosts = 0;
    bool m_everTaken = false;
};

} // namespace

std::unique_ptr<Destination> createHttpDestination(const Url& url, MessageContent content)
{
    return std::make_unique<HttpDestination>(url, content.format);
}

} // namespace tidemark
