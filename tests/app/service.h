#pragma once

#include "tests/support/live/peers.h"
#include "tests/support/program.h"
#include "tests/support/waiting.h"

#include <QRegularExpression>
#include <QTcpSocket>
#include <QTest>

#include <csignal>

namespace tidemark::test {

/// A running `tidemark serve`, with its metrics on a port of its choice.
class Service : public Peer {
public:
    explicit Service(const QStringList& arguments, const QString& program = programPath())
        : Peer(program, QStringList{"serve", "--metrics", "0"} + arguments)
    {
    }

    bool says(const QString& text, int times = 1)
    {
        return QTest::qWaitFor([&] { return printedErrors().count(text) >= times; }, waitLimitMs);
    }

    bool hasPrinted(int rows)
    {
        return QTest::qWaitFor([&] { return printed().count('\n') > rows; }, waitLimitMs);
    }

    quint16 metricsPort()
    {
        says("/metrics\n");
        return QRegularExpression(R"(127\.0\.0\.1:(\d+)/metrics)").match(printedErrors()).captured(1).toUShort();
    }

    /// The whole answer, with its status line and headers.
    QByteArray ask(const QByteArray& request)
    {
        QTcpSocket socket;
        socket.connectToHost("127.0.0.1", metricsPort());
        socket.write(request + " HTTP/1.0\r\n\r\n");
        QByteArray answer;
        while (socket.waitForReadyRead(waitLimitMs)) {
            answer += socket.readAll();
        }
        return answer;
    }

    /// `series` is a metric's name with its labels. NaN if it is not there.
    double metric(const QString& series)
    {
        const QRegularExpression line("\ntidemark_" + QRegularExpression::escape(series) + " (\\S+)\n");
        const QRegularExpressionMatch found = line.match(ask("GET /metrics"));
        return found.hasMatch() ? found.captured(1).toDouble() : qQNaN();
    }

    void signal(int number) { ::kill(static_cast<pid_t>(processId()), number); }

    int stop()
    {
        terminate();
        waitForFinished(waitLimitMs);
        return exitStatus() == NormalExit ? exitCode() : -1;
    }
};

} // namespace tidemark::test
