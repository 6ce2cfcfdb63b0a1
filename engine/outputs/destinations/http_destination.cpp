#include "engine/net/http_client.h"
#include "engine/net/link_error.h"
#include "engine/outputs/destinations/destination.h"

#include <ranges>
#include <set>

namespace tidemark {
namespace {

const char* mediaTypeOf(WireFormat format)
{
    if (format == WireFormat::Json) {
        return "application/x-ndjson";
    }
    return format == WireFormat::Csv ? "text/csv" : "application/octet-stream";
}

bool hasStatus(const LinkError& error, std::string_view status)
{
    return std::string_view(error.what()).starts_with("the server answered " + std::string(status));
}

/// Posts all that is waiting as one body. If the server refuses that for its length or content, it posts fewer messages
/// at a time, and discards one that is refused by itself.
///
/// An answer such as 500 may be meant for one message or for all. When it lasts, a later message is posted out of turn
/// as a probe. The first is discarded only if the server takes the probe, and still not the first.
class HttpDestination final : public Destination {
public:
    HttpDestination(const Url& url, MessageContent content)
        : m_settings(url), m_type(content.alerts ? "application/json" : mediaTypeOf(content.format)),
          m_oneOrder(content.results), m_oneAtATime(content.alerts)
    {
    }

    void open(const StopCheck& /*stop*/) override { m_client = std::make_unique<HttpClient>(m_settings); }

    void send(const Messages& messages, Progress& done, const StopCheck& stop) override
    {
        while (done < messages.size()) {
            if (m_probes.erase(m_position) > 0) {
                ++m_position;
                ++done;
                continue;
            }
            const std::size_t untilProbe = m_probes.empty() ? SIZE_MAX : *m_probes.begin() - m_position;
            const std::size_t count = m_oneAtATime ? 1 : std::min({messages.size() - done, m_mostMessages, untilProbe});
            std::optional<Failure> failure = post(messages.from(done, count), stop);
            if (failure && failure->unclear) {
                m_unclearAnswers = std::min(m_unclearAnswers + 1, plainRetries + 1);
                if (!wantsLaterMessages() || (count == 1 && !probe(messages, done, stop))) {
                    std::rethrow_exception(failure->unclear);
                }
                failure = count == 1 ? postAgain(messages[done], stop) : failure;
            }
            if (!failure) {
                markTaken(messages, done, count);
            } else if (count > 1) {
                m_mostMessages = count / 2;
            } else {
                ++m_position;
                discard(messages, done, done, failure->cause + (failure->unclear ? " to it, and took others" : ""));
            }
        }
    }

    void close() override { m_client.reset(); }
    bool wantsLaterMessages() const override { return m_unclearAnswers > plainRetries || m_foundFault; }

private:
    static constexpr int plainRetries = 3;

    struct Failure {
        std::string cause;
        /// Set if the answer does not say whether the body is at fault.
        std::exception_ptr unclear = nullptr;
    };

    /// Throws if the server would take no other body either.
    std::optional<Failure> post(std::string_view body, const StopCheck& stop)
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
                return Failure{refusal.what()};
            }
            if (m_everTaken && hasStatus(refusal, "4")) {
                return Failure{refusal.what(), std::current_exception()};
            }
            throw;
        } catch (const LinkError& error) {
            if (hasStatus(error, "5") && !hasStatus(error, "503") && error.retryAfter() == Duration()) {
                return Failure{error.what(), std::current_exception()};
            }
            throw;
        }
    }

    /// Returns whether the server takes a message after number `first`. Each failure makes the next probe reach
    /// further, in case several messages in a row are at fault.
    bool probe(const Messages& messages, std::size_t first, const StopCheck& stop)
    {
        const std::size_t last = messages.size() - first - 1;
        std::size_t ahead = std::min(m_reach, last);
        while (m_probes.contains(m_position + ahead)) {
            ++ahead;
        }
        if (ahead == 0 || ahead > last || post(messages[first + ahead], stop)) {
            m_reach = ahead < last ? 2 * ahead : 1;
            return false;
        }
        m_probes.insert(m_position + ahead);
        m_reach = 1;
        return true;
    }

    /// The server may have come back just before the probe, or may fail at random.
    std::optional<Failure> postAgain(std::string_view message, const StopCheck& stop)
    {
        constexpr int tries = 5;
        std::optional<Failure> failure = post(message, stop);
        for (int i = 1; failure && i < tries; ++i) {
            failure = post(message, stop);
        }
        m_foundFault = failure.has_value();
        return failure;
    }

    /// A probe that has overtaken a message of its station is posted again in its turn, so that the newer comes last.
    void markTaken(const Messages& messages, Progress& done, std::size_t count)
    {
        std::erase_if(m_probes, [&](std::size_t position) {
            const std::string_view station = messages.station(done + position - m_position);
            return m_oneOrder || std::ranges::any_of(std::views::iota(done.load(), done + count),
                                                     [&](std::size_t i) { return messages.station(i) == station; });
        });
        done += count;
        m_position += count;
        m_mostMessages += count == m_mostMessages ? count / 4 + 1 : 0;
        if (done == messages.size()) { // Until then, a message at fault may be among those left.
            m_unclearAnswers = 0;
        }
    }

    HttpSettings m_settings;
    const char* m_type;
    bool m_oneOrder;
    bool m_oneAtATime;
    std::unique_ptr<HttpClient> m_client;
    std::size_t m_mostMessages = SIZE_MAX;
    std::size_t m_badPosts = 0;
    bool m_everTaken = false;

    /// The place of the first message that is not done, counted over all batches.
    std::size_t m_position = 0;
    /// The places of the probes that the server has taken.
    std::set<std::size_t> m_probes;
    std::size_t m_reach = 1;
    int m_unclearAnswers = 0;
    /// The last probe that was taken showed a message to be at fault. The next such one then costs no wait.
    bool m_foundFault = false;
};

} // namespace

std::unique_ptr<Destination> createHttpDestination(const Url& url, MessageContent content)
{
    return std::make_unique<HttpDestination>(url, content);
}

} // namespace tidemark
