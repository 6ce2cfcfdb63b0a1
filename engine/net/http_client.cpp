#include "engine/net/http_client.h"

#include "engine/core/input_error.h"
#include "engine/formats/packed/decompressor.h"
#include "engine/formats/records/json/json_error.h"
#include "engine/net/retry_after.h"

#include <QAuthenticator>
#include <QDeadlineTimer>
#include <QEventLoop>
#include <QFile>
#include <QNetworkReply>
#include <QSslKey>
#include <QTimer>

#include <fmt/format.h>

namespace tidemark {
namespace {

constexpr int partialContent = 206;
constexpr int notModified = 304;
constexpr qsizetype mostComplaintBytes = 4096;
constexpr const char* answerTooLong = "the answer is longer than the limit of 256 MiB";

QSslKey readKey(const std::string& path)
{
    QFile file(QString::fromStdString(path));
    const QByteArray text = file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    const QSslKey rsa(text, QSsl::Rsa);
    QSslKey key = rsa.isNull() ? QSslKey(text, QSsl::Ec) : rsa;
    if (key.isNull()) {
        throw InputError(path + " is not an RSA or EC key in PEM form, without a passphrase");
    }
    return key;
}

QList<QSslCertificate> readCertificates(const std::string& path)
{
    QFile file(QString::fromStdString(path));
    QList<QSslCertificate> certificates =
        file.open(QIODevice::ReadOnly) ? QSslCertificate::fromDevice(&file) : QList<QSslCertificate>();
    if (certificates.isEmpty()) {
        throw InputError(path + " holds no certificate in PEM form");
    }
    return certificates;
}

int statusOf(const QNetworkReply& reply)
{
    return reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
}

bool isSuccess(int status)
{
    return status / 100 == 2;
}

/// Undoes a reply's Content-Encoding. Qt can do that, but does not notice if the compressed data stops before its end.
class BodyDecoder {
public:
    BodyDecoder(const QNetworkReply& reply, const Decompressor::Take& take) : m_reply(reply), m_take(take) {}

    void feed(std::string_view bytes)
    {
        if (m_received == 0 && isCompressed()) {
            m_decompressor.emplace(gzipCompression());
        }
        m_received += std::ssize(bytes);
        if (!m_decompressor) {
            m_take(bytes);
            return;
        }
        m_decompressor->feed(bytes, [this](std::string_view inflated) {
            m_inflated += std::ssize(inflated);
            if (m_inflated > HttpClient::mostBodyBytes) {
                throw LinkError(answerTooLong);
            }
            m_take(inflated);
        });
    }

    /// Throws CutReply.
    HttpClient::Answer finish() const
    {
        if (m_decompressor && !m_decompressor->isWhole()) {
            throw CutReply(m_decompressor->isDamaged() ? "the compressed answer is damaged"
                                                       : "the answer is cut short");
        }
        const bool chunked = m_reply.rawHeader("Transfer-Encoding").toLower().contains("chunked");
        const QVariant length = m_reply.header(QNetworkRequest::ContentLengthHeader);
        if (statusOf(m_reply) == partialContent || (!chunked && m_received < length.value<std::int64_t>())) {
            throw CutReply("the answer is cut short");
        }
        const bool endIsMarked = m_decompressor || chunked || length.isValid() ||
                                 m_reply.attribute(QNetworkRequest::Http2WasUsedAttribute).toBool();
        return endIsMarked ? HttpClient::Answer::Whole : HttpClient::Answer::Unchecked;
    }

private:
    /// Any other value is taken for none, since servers also put the text's character set there.
    bool isCompressed() const
    {
        const QByteArray encoding = m_reply.rawHeader("Content-Encoding").toLower();
        return encoding.contains("gzip") || encoding.contains("deflate");
    }

    const QNetworkReply& m_reply;
    const Decompressor::Take& m_take;
    std::optional<Decompressor> m_decompressor;
    std::int64_t m_received = 0;
    std::int64_t m_inflated = 0;
};

} // namespace

HttpSettings::HttpSettings(const Url& url)
    : address(url.scheme + "://" + url.hosts + url.path), user(url.user), password(passwordFor(url)),
      tls(url, url.scheme == "https"), timeout(url.duration("timeout", std::chrono::seconds(30)))
{
    url.allowOnly({"user", "path", "timeout", "password-env", "password-file", "ca", "cert", "key"});
    if (const QUrl parsed(QString::fromStdString(address)); !parsed.isValid() || parsed.host().isEmpty()) {
        url.refuse("give a server and a path, as in https://example.org/latest.csv");
    }
    if (timeout > std::chrono::hours(24)) {
        url.refuse("timeout: the limit is 24h");
    }
}

class HttpClient::Session {
public:
    explicit Session(const HttpSettings& settings)
        : m_settings(settings), m_request(QUrl(QString::fromStdString(settings.address)))
    {
        m_request.setHeader(QNetworkRequest::UserAgentHeader, "Tidemark");
        m_request.setMaximumRedirectsAllowed(10);
        m_request.setRawHeader("Accept-Encoding", "gzip, deflate"); // Setting it keeps Qt from decompressing.
        if (const TlsFiles& files = settings.tls; !files.authority.empty() || !files.key.empty()) {
            QSslConfiguration tls = QSslConfiguration::defaultConfiguration();
            if (!files.authority.empty()) {
                tls.setCaCertificates(readCertificates(files.authority));
            }
            if (!files.key.empty()) {
                tls.setLocalCertificateChain(readCertificates(files.certificate));
                tls.setPrivateKey(readKey(files.key));
            }
            m_request.setSslConfiguration(tls);
        }
        QObject::connect(&m_network, &QNetworkAccessManager::authenticationRequired,
                         [this](QNetworkReply* reply, QAuthenticator* login) { logIn(*reply, *login); });
    }

    Answer get(const std::function<void(std::string_view)>& take, const StopCheck& stop)
    {
        QNetworkRequest request = m_request;
        if (!m_accepted.tag.isEmpty()) {
            request.setRawHeader("If-None-Match", m_accepted.tag);
        } else if (!m_accepted.modified.isEmpty()) {
            request.setRawHeader("If-Modified-Since", m_accepted.modified);
        }
        const std::unique_ptr<QNetworkReply> reply(m_network.get(request));
        BodyDecoder body(*reply, take);
        readReply(*reply, [&](std::string_view bytes) { body.feed(bytes); }, stop);
        if (statusOf(*reply) == notModified) {
            return Answer::Unchanged;
        }
        const Answer answer = body.finish();
        // Last-Modified counts whole seconds. If it is the present second, the file may still change and keep it.
        const QByteArray modified = reply->rawHeader("Last-Modified");
        m_latest = {reply->rawHeader("ETag"), modified == reply->rawHeader("Date") ? QByteArray() : modified};
        return answer;
    }

    void accept() { m_accepted = m_latest; }

    void post(std::string_view body, const char* type, const StopCheck& stop)
    {
        QNetworkRequest request = m_request;
        request.setHeader(QNetworkRequest::ContentTypeHeader, type);
        // Following most redirects would turn the POST into a GET, and lose its body.
        request.setAttribute(QNetworkRequest::RedirectPolicyAttribute, QNetworkRequest::ManualRedirectPolicy);
        const std::unique_ptr<QNetworkReply> reply(m_network.post(request, QByteArrayView(body).toByteArray()));
        readReply(*reply, [](std::string_view /*answer*/) {}, stop);
    }

private:
    struct Version {
        QByteArray tag;
        QByteArray modified;
    };

    /// The password is for the server that was named, and not for one that it redirects to.
    void logIn(QNetworkReply& reply, QAuthenticator& login) const
    {
        const auto origin = [](const QUrl& url) {
            return url.adjusted(QUrl::RemoveUserInfo | QUrl::RemovePath | QUrl::RemoveQuery | QUrl::RemoveFragment);
        };
        if (m_settings.password && origin(reply.url()) == origin(m_request.url()) &&
            !reply.property("asked").toBool()) {
            reply.setProperty("asked", true);
            login.setUser(QString::fromStdString(m_settings.user));
            login.setPassword(QString::fromStdString(*m_settings.password));
        }
    }

    void readReply(QNetworkReply& reply, const std::function<void(std::string_view)>& take, const StopCheck& stop)
    {
        QDeadlineTimer silence(m_settings.timeout);
        const QDeadlineTimer whole(10 * m_settings.timeout);
        std::string certificateFault;
        QByteArray complaint;
        QTimer tick;
        tick.start(pollInterval);
        QObject::connect(&reply, &QNetworkReply::uploadProgress, &tick,
                         [&] { silence.setRemainingTime(m_settings.timeout); });
        QObject::connect(&reply, &QNetworkReply::sslErrors, &tick, [&](const QList<QSslError>& errors) {
            certificateFault = errors.value(0).errorString().toStdString();
        });
        reply.setReadBufferSize(1 << 20);
        for (std::int64_t size = 0; !reply.isFinished() || reply.bytesAvailable() > 0;) {
            if (reply.bytesAvailable() == 0) {
                m_loop.processEvents(QEventLoop::WaitForMoreEvents);
            }
            throwIfStopped(stop);
            const QByteArray piece = reply.bytesAvailable() > 0 ? reply.readAll() : QByteArray();
            size += piece.size();
            if (std::max(size, reply.header(QNetworkRequest::ContentLengthHeader).value<std::int64_t>()) >
                mostBodyBytes) {
                throw LinkError(answerTooLong);
            }
            if (!piece.isEmpty()) {
                silence.setRemainingTime(m_settings.timeout);
            }
            if (!piece.isEmpty() && isSuccess(statusOf(reply))) {
                take({piece.data(), static_cast<std::size_t>(piece.size())});
            } else if (complaint.size() < mostComplaintBytes) {
                complaint += piece.left(mostComplaintBytes);
            }
            if (!reply.isFinished() && (silence.hasExpired() || whole.hasExpired())) {
                fail(reply, "timed out after " + formatDuration(m_settings.timeout * (whole.hasExpired() ? 10 : 1)));
            }
        }
        if (!certificateFault.empty()) {
            throw Refused("the server's certificate is not trusted: " + certificateFault);
        }
        check(reply, complaint);
    }

    [[noreturn]] static void fail(const QNetworkReply& reply, const std::string& cause)
    {
        if (reply.operation() == QNetworkAccessManager::GetOperation && isSuccess(statusOf(reply))) {
            throw CutReply("the answer is cut short: " + cause);
        }
        throw LinkError(cause);
    }

    /// What an API says in JSON about a request that has failed, unless that repeats the query, which may hold a key.
    static std::string explanationIn(const QNetworkReply& reply, const QByteArray& body)
    {
        std::string text;
        const Decompressor::Take append = [&text](std::string_view bytes) { text += bytes; };
        BodyDecoder(reply, append).feed(body.toStdString());
        const std::string message = quoteErrorMessage(text);
        const std::string query = reply.url().query().toStdString();
        return message.empty() || (!query.empty() && text.find(query) != std::string::npos) ? "" : ": " + message;
    }

    /// Qt's own message for a status repeats the URL, whose query may hold a key.
    static void check(const QNetworkReply& reply, const QByteArray& body)
    {
        const int status = statusOf(reply);
        const bool good = isSuccess(status) || status == notModified;
        if (reply.error() != QNetworkReply::NoError && status < 400) {
            fail(reply, reply.errorString().replace(reply.url().toString(), "the server").toStdString());
        }
        if (!good) {
            const QString reason = reply.attribute(QNetworkRequest::HttpReasonPhraseAttribute).toString();
            const std::string cause =
                fmt::format("the server answered {} {}{}", status,
                            reason.left(60).toUtf8().toPercentEncoding(" '").toStdString(), explanationIn(reply, body));
            const Duration wait =
                parseRetryAfter(reply.rawHeader("Retry-After").toStdString(), reply.rawHeader("Date").toStdString(),
                                std::chrono::system_clock::now());
            if (wait > Duration()) {
                throw LinkError(cause + ", and asks for a wait of " + formatDuration(wait) +
                                    (wait == longestRetryAfter ? " or more" : ""),
                                wait);
            }
            if (status >= 500 || status == 408 || status == 429) {
                throw LinkError(cause);
            }
            throw Refused(cause);
        }
    }

    const HttpSettings m_settings;
    QEventLoop m_loop;
    QNetworkAccessManager m_network;
    QNetworkRequest m_request;
    Version m_latest;
    Version m_accepted;
};

HttpClient::HttpClient(const HttpSettings& settings) : m_session(std::make_unique<Session>(settings)) {}

HttpClient::~HttpClient() = default;

HttpClient::Answer HttpClient::get(const std::function<void(std::string_view)>& take, const StopCheck& stop)
{
    return m_session->get(take, stop);
}

void HttpClient::accept()
{
    m_session->accept();
}

void HttpClient::post(std::string_view body, const char* type, const StopCheck& stop)
{
    m_session->post(body, type, stop);
}

} // namespace tidemark
