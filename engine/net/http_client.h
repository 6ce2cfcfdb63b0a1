#pragma once

#include "engine/net/credentials.h"
#include "engine/net/waiting.h"

#include <memory>

namespace tidemark {

struct HttpSettings {
    /// Throws UsageError and InputError.
    explicit HttpSettings(const Url& url);

    std::string address;
    std::string user;
    std::optional<std::string> password;
    TlsFiles tls;
    /// The longest silence of the server. A whole request may take ten times as long.
    Duration timeout;
};

/// It needs a QCoreApplication, and stays on one thread. Requests throw LinkError.
class HttpClient {
public:
    static constexpr std::int64_t mostBodyBytes = std::int64_t{256} << 20;

    /// Throws InputError for certificates that cannot be used.
    explicit HttpClient(const HttpSettings& settings);
    ~HttpClient();

    /// Passes the body on piece by piece. False if the server says that it is the one last accepted.
    bool get(const std::function<void(std::string_view)>& take, const Stop& stop);
    /// The last body has been used, so the next request can be conditional.
    void accept();

    void post(std::string_view body, const char* type, const Stop& stop);

private:
    class Session;

    std::unique_ptr<Session> m_session;
};

} // namespace tidemark
