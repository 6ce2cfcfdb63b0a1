#pragma once

#include "app/service/metrics_text.h"
#include "engine/net/url.h"

struct mg_context;    // NOLINT(readability-identifier-naming): CivetWeb's
struct mg_connection; // NOLINT(readability-identifier-naming): CivetWeb's

namespace tidemark {

/// Answers /metrics and /health over HTTP, on threads of its own. It serves the figures that it was last given, so no
/// request reaches the engine.
class MetricsServer {
public:
    /// Throws std::runtime_error.
    explicit MetricsServer(const Endpoint& address);

    /// With the port that was chosen, if that was 0.
    const Endpoint& address() const { return m_address; }
    /// Call it several times a second. If that stops, the engine counts as stuck.
    void update(ServiceFigures figures);

private:
    struct Answer {
        int status = 200;
        std::string body;
        const char* type = "text/plain; charset=utf-8";
    };

    static int onRequest(mg_connection* connection);
    Answer answer(std::string_view method, std::string_view path) const;

    Endpoint m_address;
    mutable std::mutex m_mutex;
    /// Null until the engine has started.
    std::shared_ptr<const ServiceFigures> m_figures;
    Instant m_updated;
    std::unique_ptr<mg_context, void (*)(mg_context*)> m_server;
};

} // namespace tidemark
