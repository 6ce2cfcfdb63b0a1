#pragma once

#include <QTcpServer>

#include <functional>

namespace tidemark::test {

/// A small HTTP server on loopback. It runs while the test's thread processes events.
class WebServer {
public:
    struct Request {
        QByteArray path;
        /// The keys are in lower case.
        QMap<QByteArray, QByteArray> headers;
        QByteArray body;
    };
    /// An empty answer keeps the client waiting.
    using Answer = std::function<QByteArray(const Request&)>;

    /// The server uses TLS if `certificate` is given: the path of a .crt and a .key file, without the extension.
    explicit WebServer(Answer answer, const QString& certificate = {});

    QString url(const QString& path) const;
    const QList<Request>& requests() const { return m_requests; }

    /// Each line of `headers` must end with CR LF.
    static QByteArray reply(const QByteArray& body, const QByteArray& status = "200 OK",
                            const QByteArray& headers = {});

private:
    void serve(QTcpSocket& client);

    Answer m_answer;
    bool m_secure;
    QList<Request> m_requests;
    std::unique_ptr<QTcpServer> m_server;
};

} // namespace tidemark::test
