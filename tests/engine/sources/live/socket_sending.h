#pragma once

#include "engine/formats/wire/frame.h"
#include "tests/support/live/live_run.h"

#include <QAbstractSocket>
#include <QHostAddress>
#include <QTest>

namespace tidemark::test {

inline QByteArray frame(std::string_view station, const std::vector<float>& readings, std::optional<Time> time = {})
{
    std::string bytes;
    appendFrame(bytes, station, time, readings);
    return QByteArray::fromStdString(bytes);
}

/// Sends the bytes, and waits until the source has applied one more update. Returns that update.
inline QString exchange(LiveRun& run, QAbstractSocket& socket, const QByteArray& bytes,
                        const QString& from = "127.0.0.1")
{
    const qsizetype before = run.updates().size();
    if (socket.state() != QAbstractSocket::ConnectedState) {
        socket.bind(QHostAddress(from));
        socket.connectToHost(QHostAddress::LocalHost, run.port().toUShort());
        socket.waitForConnected();
    }
    socket.write(bytes);
    return QTest::qWaitFor([&] { return run.updates().size() > before; }) ? run.updates().back() : QString();
}

} // namespace tidemark::test
