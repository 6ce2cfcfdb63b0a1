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

/// The client needs a QCoreApplication, and must stay on one thread. Requests throw LinkError.
class HttpClient {
public:
    static constexpr std::int64_t mostBodyBytes = std::int64_t{256} << 20;

    /// Throws InputError for certificates that cannot be used.
    explicit HttpClient(const HttpSettings& settings);
    ~HttpClient();

    /// Passes the body to `take` piece by piece. Returns false if the document is unchanged since the last accept().
    bool get(const std::function<void(std::string_view)>& take, const StopCheck& stop);
    /// Marks the last body as used, so that later requests ask only for a newer one.
    void accept();

    void post(std::string_view body, const char* type, const StopCheck& stop);

private:
    class Session;

    std::unique_ptr<Session> m_session;
};

} // namespace tidemark
