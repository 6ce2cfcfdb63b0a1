#pragma once

#include "engine/net/credentials.h"
#include "engine/net/link_error.h"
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

/// A document has arrived in part, or damaged.
class CutReply : public LinkError {
public:
    using LinkError::LinkError;
};

/// The client needs a QCoreApplication, and must stay on one thread. Requests throw LinkError.
class HttpClient {
public:
    static constexpr std::int64_t mostBodyBytes = std::int64_t{256} << 20;

    enum class Answer {
        /// The document is the same as at the last accept().
        Unchanged,
        Whole,
        /// Only the end of the connection marked the end of the body, and a broken connection looks the same.
        Unchecked,
    };

    /// Throws InputError for certificates that cannot be used.
    explicit HttpClient(const HttpSettings& settings);
    ~HttpClient();

    /// Passes the body to `take` piece by piece, decompressed. Throws CutReply.
    Answer get(const std::function<void(std::string_view)>& take, const StopCheck& stop);
    /// Marks the last body as used, so that later requests ask only for a newer one.
    void accept();

    void post(std::string_view body, const char* type, const StopCheck& stop);

private:
    class Session;

    std::unique_ptr<Session> m_session;
};

} // namespace tidemark
