#pragma once

#include "tests/support/live/peers.h"
#include "tests/support/program.h"

#include <QTest>

#include <algorithm>

namespace tidemark::test {

inline constexpr const char* workload = "sim:uniform?stations=7&readings=20&updates=200";

/// Kafka's partitions keep the order of each station's updates, but not the order between stations.
inline QStringList byStation(QStringList updates)
{
    std::ranges::stable_sort(updates, {}, [](const QString& update) { return update.section(' ', 0, 0); });
    return updates;
}

/// An update of the station "long" with so many readings, between those of "before" and "after".
inline QByteArray aroundALongUpdate(int readings)
{
    return "before,1\nlong" + QByteArray(",1.5").repeated(readings) + "\nafter,2\n";
}

inline bool discardedTheLongUpdate(const Outcome& outcome)
{
    return outcome.status == 1 && outcome.err.contains("bytes for \"long\", because") &&
           outcome.err.contains("sent: 2, skipped: 0, dropped: 1");
}

/// Runs `send` on the input, while this thread's servers go on.
inline Outcome sendAll(const QByteArray& input, const QString& url, const QStringList& more = {})
{
    Peer sender("tidemark", QStringList{"send", "-", "--to", url} + more);
    sender.send(input);
    sender.closeWriteChannel();
    if (!QTest::qWaitFor([&] { return sender.state() == QProcess::NotRunning; }, 60'000)) {
        return {};
    }
    return outcomeOf(sender);
}

/// JSON lines of a station, each with its time as its reading.
inline QByteArray reportsAt(const QString& station, std::initializer_list<qint64> seconds)
{
    QByteArray lines;
    for (const qint64 time : seconds) {
        lines += QString(R"({"station":"%1","time":%2,"value":%2})").arg(station).arg(time).toUtf8() + '\n';
    }
    return lines;
}

} // namespace tidemark::test
