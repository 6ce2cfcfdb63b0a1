#include "engine/sources/live/live_source.h"

#include "engine/net/link_error.h"

#include <fmt/format.h>

namespace tidemark {
namespace {

std::optional<LinkError> failureOf(const std::function<void()>& attempt)
{
    try {
        attempt();
        return std::nullopt;
    } catch (const LinkError& error) {
        return error;
    }
}

} // namespace

LiveSource::LiveSource(SourceSpec spec, std::string advice) : m_spec(std::move(spec)), m_advice(std::move(advice)) {}

void LiveSource::run(SourceOutput& sourceOutput)
{
    LiveOutput output(sourceOutput, titleOf(m_spec), m_advice, m_spec.columns);
    try {
        receive(output);
    } catch (const Stopped&) {
        output.rethrowFailure();
    }
}

void keepTrying(LiveOutput& output, const std::function<void()>& attempt, Backoff backoff)
{
    while (true) {
        const Instant start = WallClock::now();
        const std::uint64_t before = output.delivered();
        const std::optional<LinkError> failure = failureOf(attempt);
        if (!failure) {
            return;
        }
        output.reportLink(LinkEventKind::Down, failure->what());
        // A long attempt also counts as a working link, if it lasted well beyond the timeouts of connecting.
        if (output.delivered() > before || WallClock::now() - start > 6 * answerTimeout) {
            backoff.reset();
        }
        sleepFor(std::max(backoff.next(), failure->retryAfter()), output.stop());
    }
}

std::string listenerAdvice(std::string_view scheme, const Endpoint& endpoint)
{
    const bool local = endpoint.host.starts_with("127.") || endpoint.host == "::1" || endpoint.host == "localhost";
    const bool any = endpoint.host == "0.0.0.0" || endpoint.host == "::";
    return fmt::format("{} To try it: tidemark send sim:ocean --speed 1 --no-times --to {}://{}",
                       local ? "Only this machine can reach it; listen on 0.0.0.0 for others."
                             : "Check the sender's address and port, and the firewall.",
                       scheme, Endpoint{any ? "127.0.0.1" : endpoint.host, endpoint.port}.text());
}

} // namespace tidemark
