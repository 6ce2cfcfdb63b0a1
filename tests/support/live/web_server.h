#pragma once

#include <QTcpServer>

#include <functional>

namespace tidemark::test {

/// A small HTTP server on loopback. It runs while the test's thread processes events.
class WebServer {
public:
    struct Request {
        QByteArray path;
        /// By their names in lower case.
        QMap<QByteArray, QByteArray> headers;
        QByteArray body;
    };
    /// An empty answer keeps the client waiting.
    using Answer = std::function<QByteArray(const Request&)>;

    /// With `certificate`, the path of one without its .crt and .key, it speaks TLS.
    explicit WebServer(Answer answer, const QString& certificate = {});

    QString url(const QString& path) const;
    const QList<Request>& requests() const { return m_requests; }

    /// Each of the headers ends its own line.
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
