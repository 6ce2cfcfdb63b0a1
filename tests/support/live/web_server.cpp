#include "tests/support/live/web_server.h"

#include <QFile>
#include <QSslConfiguration>
#include <QSslKey>
#include <QSslServer>

namespace tidemark::test {
namespace {

std::unique_ptr<QTcpServer> createServer(const QString& certificate)
{
    if (certificate.isEmpty()) {
        return std::make_unique<QTcpServer>();
    }
    QFile key(certificate + ".key");
    QSslConfiguration tls = QSslConfiguration::defaultConfiguration();
    tls.setLocalCertificateChain(QSslCertificate::fromPath(certificate + ".crt"));
    tls.setPrivateKey(QSslKey(key.open(QIODevice::ReadOnly) ? key.readAll() : QByteArray(), QSsl::Ec));
    tls.setPeerVerifyMode(QSslSocket::VerifyNone);
    auto server = std::make_unique<QSslServer>();
    server->setSslConfiguration(tls);
    return server;
}

} // namespace

WebServer::WebServer(Answer answer, const QString& certificate)
    : m_answer(std::move(answer)), m_secure(!certificate.isEmpty()), m_server(createServer(certificate))
{
    m_server->listen(QHostAddress::LocalHost);
    QObject::connect(m_server.get(), &QTcpServer::pendingConnectionAvailable, [this] {
        QTcpSocket* const client = m_server->nextPendingConnection();
        QObject::connect(client, &QTcpSocket::readyRead, [this, client] { serve(*client); });
        QObject::connect(client, &QTcpSocket::disconnected, client, &QObject::deleteLater);
    });
}

QString WebServer::url(const QString& path) const
{
    return QString("%1://127.0.0.1:%2").arg(m_secure ? "https" : "http").arg(m_server->serverPort()) + path;
}

QByteArray WebServer::reply(const QByteArray& body, const QByteArray& status, const QByteArray& headers)
{
    return "HTTP/1.1 " + status + "\r\nConnection: close\r\nContent-Length: " + QByteArray::number(body.size()) +
           "\r\n" + headers + "\r\n" + body;
}

void WebServer::serve(QTcpSocket& client)
{
    const QByteArray all = client.peek(client.bytesAvailable());
    const qsizetype headEnd = all.indexOf("\r\n\r\n");
    if (headEnd < 0) {
        return;
    }
    Request request{all.split(' ').value(1), {}, all.mid(headEnd + 4)};
    for (const QByteArray& line : all.left(headEnd).split('\n').mid(1)) {
        request.headers[line.left(line.indexOf(':')).toLower()] = line.mid(line.indexOf(':') + 1).trimmed();
    }
    if (request.body.size() < request.headers.value("content-length").toInt()) {
        return;
    }
    client.skip(all.size());
    m_requests << request;
    if (const QByteArray answer = m_answer(request); !answer.isEmpty()) {
        client.write(answer);
        client.disconnectFromHost();
    }
}

} // namespace tidemark::test
