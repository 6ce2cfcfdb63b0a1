#include "app/service/metrics_server.h"

#include <civetweb.h>
#include <fmt/format.h>

namespace tidemark {

MetricsServer::MetricsServer(const Endpoint& address) : m_address(address), m_server(nullptr, mg_stop)
{
    // Without a document root it serves no file.
    const std::string ports = address.text();
    std::array options = {"listening_ports",
                          ports.c_str(),
                          "num_threads",
                          "64",
                          "request_timeout_ms",
                          "2000",
                          static_cast<const char*>(nullptr)};
    thread_local std::string lastMessage;
    mg_callbacks callbacks{};
    callbacks.begin_request = onRequest;
    callbacks.log_message = [](const mg_connection* /*connection*/, const char* message) {
        lastMessage = lastMessage.empty() ? message : lastMessage;
        return 1;
    };
    m_server.reset(mg_start(&callbacks, this, options.data()));
    mg_server_port bound{};
    if (!m_server || mg_get_server_ports(m_server.get(), 1, &bound) != 1) {
        throw std::runtime_error(fmt::format("--metrics: cannot listen on {}: {}", ports, lastMessage));
    }
    m_address.port = static_cast<std::uint16_t>(bound.port);
}

void MetricsServer::update(ServiceFigures figures)
{
    auto shared = std::make_shared<const ServiceFigures>(std::move(figures));
    const std::scoped_lock lock(m_mutex);
    m_figures = std::move(shared);
    m_updated = WallClock::now();
}

MetricsServer::Answer MetricsServer::answer(std::string_view method, std::string_view path) const
{
    constexpr int unavailable = 503;
    if (path != "/metrics" && path != "/health" && path != "/healthz") {
        return {404, "there are /metrics and /health\n"};
    }
    if (method != "GET" && method != "HEAD") {
        return {405, "use GET\n"};
    }
    std::unique_lock lock(m_mutex);
    const std::shared_ptr<const ServiceFigures> figures = m_figures;
    const auto age = std::chrono::floor<std::chrono::seconds>(WallClock::now() - m_updated);
    lock.unlock();

    if (!figures) {
        return {unavailable, "starting\n"};
    }
    if (age >= std::chrono::seconds(10)) {
        return {unavailable, fmt::format("the engine has not answered for {} s\n", age.count())};
    }
    if (path == "/metrics") {
        return {200, metricsText(*figures), "text/plain; version=0.0.4; charset=utf-8"};
    }
    const std::string problems = healthProblems(figures->engine);
    return problems.empty() ? Answer{200, "ok\n"} : Answer{unavailable, problems};
}

int MetricsServer::onRequest(mg_connection* connection)
{
    const mg_request_info& request = *mg_get_request_info(connection);
    const std::string_view method = request.request_method;
    Answer answer{500, ""};
    try {
        answer = static_cast<const MetricsServer*>(request.user_data)
                     ->answer(method, request.local_uri != nullptr ? request.local_uri : "");
    } catch (const std::exception& error) { // It must not pass through C.
        answer.body = error.what();
    }
    mg_response_header_start(connection, answer.status);
    mg_response_header_add(connection, "Content-Type", answer.type, -1);
    mg_response_header_add(connection, "Content-Length", std::to_string(answer.body.size()).c_str(), -1);
    mg_response_header_send(connection);
    if (method != "HEAD") {
        mg_write(connection, answer.body.data(), answer.body.size());
    }
    return answer.status;
}

} // namespace tidemark
