#include "tests/support/program.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/waiting.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QScopeGuard>
#include <QTcpSocket>

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

using namespace tidemark::test;

namespace {

/// Updates two seconds apart, each of a new station, and each outside the range 0 to 50.
QByteArray updates(int count, const QByteArray& name = "buoy-")
{
    QByteArray lines;
    for (int n = 0; n < count; ++n) {
        lines += "{\"station\":\"" + name + QByteArray::number(n) + "\",\"time\":" + QByteArray::number(2 * n) +
                 ",\"values\":[60.5]}\n";
    }
    return lines;
}

} // namespace

class OutputCommandTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        m_folder.write("sea.jsonl", updates(3));
        m_folder.write("many.jsonl", updates(3000));
        const Outcome made = shell("$T run sea.jsonl --check range=0,50 --alerts log.jsonl --record old.tidemark && "
                                   "cp old.tidemark renamed.csv && cp sea.jsonl linked.jsonl && mkdir folder && "
                                   "ln -s ../linked.jsonl folder/a.jsonl && ln -s folder shortcut && "
                                   "ln sea.jsonl hard.jsonl && ln -s sea.jsonl soft.png && ln -s new.tidemark latest");
        QVERIFY2(made.status == 0, qPrintable(made.err));
    }

    void noOutputReplacesData_data()
    {
        QTest::addColumn<QString>("cause");
        const auto rows = [](const char* cause, std::initializer_list<const char*> commands) {
            for (const char* command : commands) {
                QTest::newRow(command) << cause;
            }
        };
        rows("among the inputs",
             {"run sea.jsonl --sorted hard.jsonl", "run 'sea.jsonl?value=values' --summary folder/../soft.png",
              "run - --alerts sea.jsonl < sea.jsonl", "run sea.jsonl --record hard.jsonl --force",
              "run folder --summary linked.jsonl", "run folder/ --alerts shortcut/new.jsonl",
              "run new.tidemark --follow --for 1s --summary latest", "sea.jsonl --screenshot soft.png",
              "send folder --force --to linked.jsonl", "bench sea.jsonl --out soft.png"});
        rows("redirected", {"run sea.jsonl >> hard.jsonl", "run sea.jsonl >> old.tidemark"});
        rows("two outputs", {"run sea.jsonl --record new.tidemark --sorted latest",
                             "run sea.jsonl --record new.tidemark --alerts new.tidemark-wal",
                             "run sea.jsonl --alerts new.jsonl --summary ./new.jsonl"});
        rows("is a recording", {"run sea.jsonl --summary old.tidemark", "run sea.jsonl --alerts renamed.csv",
                                "report old.tidemark --out renamed.csv"});
        rows("is an alerts log", {"run sea.jsonl --sorted log.jsonl", "run sea.jsonl --record log.jsonl --force",
                                  "send sea.jsonl --force --to log.jsonl"});
    }

    void noOutputReplacesData()
    {
        QFETCH(const QString, cause);
        const QString listing = "find . -type f | sort | xargs cksum";
        const QByteArray before = shell(listing).out;
        const Outcome run = shell(QString("$T ") + QTest::currentDataTag());
        QVERIFY2(run.err.contains(cause), qPrintable(run.err));
        QCOMPARE(run.status, 2);
        QCOMPARE(shell(listing).out, before);
    }

    void standardErrorHarmsNoData_data()
    {
        QTest::addColumn<bool>("told");
        for (const char* command : {"run sea.jsonl 2>> hard.jsonl", "run sea.jsonl 2<> old.tidemark",
                                    "run --nonsense 2>> renamed.csv", "run folder missing.csv 2>> linked.jsonl",
                                    "send sea.jsonl --to - 2>> sea.jsonl", "doctor sea.jsonl 2>> sea.jsonl"}) {
            QTest::newRow(command) << true;
        }
        QTest::newRow("run sea.jsonl &>> sea.jsonl") << false;
    }

    void standardErrorHarmsNoData()
    {
        const QString listing = "find . -type f | sort | xargs cksum";
        const QByteArray before = shell(listing).out;
        const Outcome run = shell(QString("$T ") + QTest::currentDataTag());
        QTEST(run.out.contains("standard error is redirected"), "told");
        QCOMPARE(run.status, 2);
        QCOMPARE(shell(listing).out, before);
    }

    void aCommandCanBeRepeatedAndKeepsItsAlerts()
    {
        const QString command = "$T run sea.jsonl --check range=0,50 --alerts again.jsonl --summary again.json "
                                "--sorted again.csv --record again.tidemark --force";
        QCOMPARE(shell(command).status, 0);
        const QByteArray first = m_folder.read("again.jsonl");
        QCOMPARE(first.count('\n'), 3);
        QCOMPARE(shell(command).status, 0);
        QCOMPARE(m_folder.read("again.jsonl"), first + first);
    }

    void aConvertedRecordingsAlertsNameTheirUnit()
    {
        m_folder.write("boston.csv", "time,temp (°F)\n1,41\n2,68\n");
        m_folder.write("oslo.csv", "time,temp (°C)\n1,4\n");
        QCOMPARE(shell("$T run boston.csv --check range=0,50 --alert 'p50 > 60' --record boston.tidemark").status, 0);
        QCOMPARE(shell("$T run oslo.csv boston.tidemark --check range=off --alerts converted.jsonl").status, 0);
        const QByteArray alerts = m_folder.read("converted.jsonl");
        QVERIFY2(alerts.contains(R"("station":"boston","value":20,)"), alerts);
        QVERIFY2(alerts.contains("boston reads 68, outside 0 to 50 (as recorded, with readings in °F)"), alerts);
        QVERIFY2(alerts.contains(R"("value":68,"flag":3,"rule":"p50 > 60")"), alerts);
    }

    void aFailedOutputIsToldAndCostsNoOther()
    {
        const Outcome run = shell("$T run sea.jsonl --check range=0,50 --alerts /dev/full --summary failed.json");
        QCOMPARE(run.status, 1);
        QCOMPARE(run.out.count('\n'), 4);
        QCOMPARE(json("failed.json")["unwritten_alerts"], 3);

        QCOMPARE(shell("$T run sea.jsonl --summary /dev/full --sorted spared.csv").status, 1);
        QCOMPARE(m_folder.read("spared.csv").count('\n'), 4);

        QCOMPARE(shell("$T run sea.jsonl --sorted rowless.csv > /dev/full").status, 1);
        QVERIFY(m_folder.read("rowless.csv").contains("60.5,buoy-0"));

        m_folder.write("kept.csv", "old");
        QVERIFY(shell("ulimit -f 1; $T run many.jsonl --quiet --sorted kept.csv").err.contains("File too large"));
        QCOMPARE(m_folder.read("kept.csv"), "old");
    }

    void aStalledReaderHoldsUpNeitherRowsNorTheStop_data()
    {
        QTest::addColumn<int>("status");
        QTest::newRow("--alerts unopened") << 1;
        QTest::newRow("--summary unopened") << 1;
        QTest::newRow("--sorted stalled --alerts stalled") << 1;
        QTest::newRow("2> stalled") << 1;
        QTest::newRow("--alerts /dev/null --summary stalled") << 0;
    }

    void aStalledReaderHoldsUpNeitherRowsNorTheStop()
    {
        QProcess process;
        start(process, QString("rm -f unopened stalled; mkfifo unopened stalled; exec 3<> stalled; "
                               "exec $T run many.jsonl --follow --check range=0,50 ") +
                           QTest::currentDataTag());
        QByteArray rows;
        QTRY_COMPARE(rows.append(process.readAllStandardOutput()).count('\n'), 3001);
        process.terminate();
        QTEST(outcomeOf(process).status, "status");
    }

    void aReaderThatLeavesIsNoFailure()
    {
        const QString left = "exec 3> >(:); wait $!; $T ";
        QCOMPARE(shell(left + "--help >&3").status, 0);
        QCOMPARE(shell(left + "doctor --backend cpu >&3").status, 0);
        const Outcome unheard = shell(left + "run many.jsonl --check range=0,50 2>&3");
        QCOMPARE(unheard.status, 0);
        QCOMPARE(unheard.out.count('\n'), 3001);
        const Outcome cut = shell(left + "run sim:ocean --record cut.tidemark >&3");
        QCOMPARE(cut.status, 0);
        QVERIFY2(cut.err.contains("the reader of the rows has left"), qPrintable(cut.err));
    }

    void aClosedTerminalStopsTheRunCleanly()
    {
        QProcess process;
        start(process, "exec env --default-signal=HUP $T run sea.jsonl --follow --record hung.tidemark");
        QByteArray rows;
        QTRY_COMPARE(rows.append(process.readAllStandardOutput()).count('\n'), 4);
        kill(static_cast<pid_t>(process.processId()), SIGHUP);
        QCOMPARE(outcomeOf(process).status, 0);
        QCOMPARE(shell("$T run hung.tidemark").out, rows);
    }

    void noControlCodeReachesATerminal_data()
    {
        QTest::addColumn<int>("status");
        QTest::newRow("run odd*") << 0;
        QTest::newRow("run odd* --check range=0,50 --quiet") << 0;
        QTest::newRow("run odd* --check range=0,50 --quiet --alerts - --sorted /dev/stdout --summary /dev/stderr") << 0;
        QTest::newRow("run odd* --value $'\\e[2Jseven'") << 1;
        QTest::newRow("send odd* --to - --format csv") << 0;
    }

    void noControlCodeReachesATerminal()
    {
        m_folder.write("odd\x1b[2J.jsonl", updates(1, R"(\u001b[2J\u0007\u009b2Jseven)") + "{\x1b[2J}\n");
        const int screen = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
        if (screen < 0) {
            QSKIP("there is no pseudo-terminal");
        }
        const auto closeScreen = qScopeGuard([screen] { close(screen); });
        std::array<char, 4096> buffer{};
        QVERIFY(unlockpt(screen) == 0 && ptsname_r(screen, buffer.data(), buffer.size()) == 0);
        QTEST(shell(QString("$T %1 &> %2").arg(QTest::currentDataTag(), buffer.data())).status, "status");
        QByteArray shown;
        for (ssize_t size = 0; (size = read(screen, buffer.data(), buffer.size())) > 0;) {
            shown.append(buffer.data(), size);
        }
        QVERIFY2(shown.contains("seven"), shown.constData());
        shown.replace("\x1b[K", ""); // It erases the progress line.
        QVERIFY(!shown.contains('\x1b') && !shown.contains('\a') && !shown.contains("\u009b"));
    }

    void earlyComplaintsHideNoLaterOne()
    {
        QCOMPARE(shell("mkdir crowd").status, 0);
        const QByteArray table = "time,value\n" + QByteArray("1,20.5\n").repeated(60);
        for (int n = 0; n < 60; ++n) {
            m_folder.write(QString("crowd/a%1.csv").arg(n), "time,wind,rain" + QByteArray(n, 'n') + "\n1,2,3\n");
            m_folder.write(QString("crowd/b%1.csv").arg(n), table + "2,off\n");
        }
        m_folder.write("crowd/z.csv", table + "noon,1\n");
        const QString told = shell("$T run crowd --value value --quiet").err;
        QVERIFY2(told.contains(R"(z.csv:62: "noon" is not a time)"), qPrintable(told));
        QCOMPARE(told.count(R"(left out 55 more like this: no column "value")"), 1);
        QCOMPARE(told.count(R"(left out 55 more like this: "off" is not a number)"), 1);
    }

    void earlyDropsHideNoLaterCause()
    {
        QByteArray feed = "time,station,value\n";
        for (int n = 0; n < 50; ++n) {
            feed += QByteArray::number(1000 + n) + ",a,1\n" + QByteArray::number(n) + ",a,1\n";
        }
        const QString told = runProgram({"run", "-"}, feed + "7000000000,b,1\n").err;
        QVERIFY2(told.contains("left out 45 more") && told.contains(R"(dropped the update of "b")"), qPrintable(told));
        QVERIFY(told.contains("dropped: 51,"));
    }

    void refusedSendersAreToldAndCounted()
    {
        QProcess process;
        start(process, "exec $T run 'tcp-listen://127.0.0.1:0?clients=1' --summary refused.json");
        QString told;
        const QRegularExpression address(R"(127\.0\.0\.1:([1-9]\d*)\D)");
        QTRY_VERIFY(told.append(process.readAllStandardError()).contains(address));
        std::array<QTcpSocket, 2> senders;
        for (QTcpSocket& sender : senders) {
            sender.connectToHost("127.0.0.1", address.match(told).captured(1).toUShort());
            QVERIFY(sender.waitForConnected());
        }
        QTRY_VERIFY(told.append(process.readAllStandardError()).contains("refused"));
        process.terminate();
        QVERIFY(outcomeOf(process).err.contains("senders turned away or disconnected: 1"));
        QCOMPARE(json("refused.json")["refused_senders"], 1);
    }

private:
    /// Runs a script in the folder, with the program as $T.
    void start(QProcess& process, QString script) const
    {
        process.setWorkingDirectory(m_folder.file(""));
        process.start("bash", {"-c", script.replace("$T", "\"$0\""), programPath()});
    }

    Outcome shell(const QString& script) const
    {
        QProcess process;
        start(process, script);
        return outcomeOf(process);
    }

    QJsonObject json(const QString& name) const { return QJsonDocument::fromJson(m_folder.read(name)).object(); }

    ScratchFolder m_folder;
};

QTEST_GUILESS_MAIN(OutputCommandTest)
#include "output_command_test.moc"
