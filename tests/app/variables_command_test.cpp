#include "tests/support/program.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QUdpSocket>

using namespace tidemark::test;

namespace {

constexpr const char* table = "time,station,region,lat,lon,WVHT (m),WTMP (degC)\n"
                              "2026-01-01T00:00:00Z,a,North,50,1,2.5,8\n"
                              "2026-01-01T00:00:01Z,b,South,10,2,1,\n"
                              "2026-01-01T00:00:02Z,c,,,,4,20\n"
                              "2026-01-01T00:00:03Z,a,South,49,1,,9\n"
                              "2026-01-01T00:00:04Z,b,South,10,2,1.5,25\n";

constexpr const char* rowsOfTable = "time,station,variable,group,count,p100\n"
                                    "2026-01-01T00:00:00Z,a,WVHT,,1,2.5\n"
                                    "2026-01-01T00:00:00Z,a,WVHT,North,1,2.5\n"
                                    "2026-01-01T00:00:00Z,a,WTMP,,1,8\n"
                                    "2026-01-01T00:00:00Z,a,WTMP,North,1,8\n"
                                    "2026-01-01T00:00:01Z,b,WVHT,,2,2.5\n"
                                    "2026-01-01T00:00:01Z,b,WVHT,South,1,1\n"
                                    "2026-01-01T00:00:02Z,c,WVHT,,3,4\n"
                                    "2026-01-01T00:00:02Z,c,WTMP,,2,20\n"
                                    "2026-01-01T00:00:03Z,a,WTMP,,2,20\n"
                                    "2026-01-01T00:00:03Z,a,WTMP,South,1,9\n"
                                    "2026-01-01T00:00:04Z,b,WVHT,,3,4\n"
                                    "2026-01-01T00:00:04Z,b,WVHT,South,2,2.5\n"
                                    "2026-01-01T00:00:04Z,b,WTMP,,3,25\n"
                                    "2026-01-01T00:00:04Z,b,WTMP,South,2,25\n";

Outcome runOn(const QString& input, const QStringList& options, const QByteArray& standardInput = {})
{
    return runProgram(QStringList{"run", input, "--quantiles", "100", "--backend", "cpu"} + options, standardInput);
}

/// The rows that have these cells after the station, without them.
QByteArrayList rowsWith(const QByteArray& csv, const QByteArray& cells)
{
    QByteArrayList rows;
    for (QByteArray row : csv.trimmed().split('\n').mid(1)) {
        if (const qsizetype at = row.indexOf(',', row.indexOf(',') + 1) + 1; row.mid(at).startsWith(cells)) {
            rows << row.remove(at, cells.size());
        }
    }
    return rows;
}

} // namespace

class VariablesCommandTest : public QObject {
    Q_OBJECT

private slots:
    void rowsNameTheirVariableAndGroup()
    {
        QCOMPARE(runOn(m_table, m_all).out, rowsOfTable);
        QCOMPARE(runOn("-", m_all, table).out, rowsOfTable);
        QVERIFY(runOn(m_table, {"--variables", "WTMP,WVHT"})
                    .out.startsWith("time,station,variable,count,p100\n2026-01-01T00:00:00Z,a,WTMP,1,8\n"));
        QVERIFY(runOn(m_table, {"--value", "WTMP", "--group", "region"})
                    .out.startsWith("time,station,group,count,p100\n2026-01-01T00:00:00Z,a,,1,8\n"));
    }

    void namesStayTextInASpreadsheet()
    {
        const QByteArray lines = "time,station,g,=v\n2026-01-01T00:00:00Z,a,\"@x,y\",1\n";
        QVERIFY(runOn("-", {"--variables", "all", "--group", "g"}, lines).out.endsWith(",a,\"'=v\",\"'@x,y\",1,1\n"));
    }

    void aRecordingAndSendCarryItAll()
    {
        const QString recording = m_folder.file("all.tidemark");
        QCOMPARE(runOn(m_table, m_all + QStringList{"--record", recording}).status, 0);
        QCOMPARE(runOn(recording, {}).out, rowsOfTable);
        const QByteArray sent = runProgram({"send", recording, "--to", "-"}).out;
        QCOMPARE(runOn("-", {"--variables", "all", "--group", "group"}, sent).out, rowsOfTable);
        const QJsonObject first = QJsonDocument::fromJson(sent.split('\n').front()).object();
        QCOMPARE(first["unit"].toString(), "m");
        QCOMPARE(first["lat"].toDouble(), 50);

        const Outcome unknown = runOn(recording, {"--variables", "PRES"});
        QCOMPARE(unknown.status, 1);
        QVERIFY2(unknown.err.contains("no variable \"PRES\"; it has WVHT, WTMP"), qPrintable(unknown.err));
    }

    void theKeptRecordingStillReplays()
    {
        QFile kept(":/format-3-variables.tidemark");
        QVERIFY(kept.open(QIODevice::ReadOnly));
        QCOMPARE(runOn(m_folder.file("kept.tidemark", kept.readAll()), {}).out, rowsOfTable);
    }

    void aRecordingOfVersion2IsOneVariable()
    {
        QFile kept(":/format-2.tidemark");
        QVERIFY(kept.open(QIODevice::ReadOnly));
        const QString old = m_folder.file("old.tidemark", kept.readAll());
        const QByteArray named = runOn(old, {"--variables", "all"}).out;
        const QByteArray variable = named.split('\n').at(1).split(',').at(2);
        QVERIFY(!variable.isEmpty());
        QCOMPARE(rowsWith(named, variable + ','), rowsWith(runOn(old, {}).out, ""));
    }

    void publishedResultsNameTheirChannel()
    {
        QUdpSocket socket;
        QVERIFY(socket.bind(QHostAddress::LocalHost));
        const QString url = QString("udp://127.0.0.1:%1").arg(socket.localPort());
        QCOMPARE(runOn(m_table, m_all + QStringList{"--publish", url, "--publish-every", "1"}).status, 0);
        QByteArray all;
        while (socket.hasPendingDatagrams()) {
            QByteArray datagram(socket.pendingDatagramSize(), 0);
            socket.readDatagram(datagram.data(), datagram.size());
            all += datagram;
        }
        QCOMPARE(all.count('\n'), 14);
        QCOMPARE(all.split('\n').at(1), "{\"time\":\"2026-01-01T00:00:00Z\",\"station\":\"a\",\"variable\":\"WVHT\","
                                        "\"group\":\"North\",\"count\":1,\"p100\":2.5,\"lat\":50,\"lon\":1}");
    }

    void alertsNameTheirChannel()
    {
        const Outcome run =
            runOn(m_table, m_all + QStringList{"--quiet", "--alerts", "-", "--check", "range of WTMP in South=0,20"});
        const QJsonObject alert = QJsonDocument::fromJson(run.out).object();
        QCOMPARE(alert["message"].toString(), "b reads 25, outside 0 to 20 (WTMP in South)");
        QCOMPARE(alert["variable"].toString() + alert["group"].toString(), "WTMPSouth");
    }

    void aNameThatFitsNothingIsAnError_data()
    {
        QTest::addColumn<QStringList>("options");
        QTest::addColumn<QString>("message");
        QTest::newRow("variable") << QStringList{"--variables", "WVHT,PRES"} << "\"PRES\"";
        QTest::newRow("rule, at once") << QStringList{"--variables", "WVHT", "--alert", "a's WTMP > 1"}
                                       << "names the variable \"WTMP\", and the run has only \"WVHT\"";
        QTest::newRow("limit, at the end")
            << QStringList{"--variables", "all", "--check", "range of PRES=1,2"} << "names the variable \"PRES\"";
        QTest::newRow("no groups") << QStringList{"--value", "WVHT", "--alert", "count in North > 1"}
                                   << "needs --group";
        QTest::newRow("group") << m_all + QStringList{"--alert", "count in West > 1"} << "the group \"West\"";
        QTest::newRow("station") << m_all + QStringList{"--alert", "z's WVHT > 1"} << "the station \"z\"";
    }
    void aNameThatFitsNothingIsAnError()
    {
        QFETCH(const QStringList, options);
        QFETCH(const QString, message);
        const Outcome run = runOn(m_table, options);
        QVERIFY(run.status > 0);
        QVERIFY2(run.err.contains(message), qPrintable(run.err));
    }

    void aDirectionThatPassesNorthIsNoLeap_data()
    {
        QTest::addColumn<QStringList>("options");
        QTest::addColumn<int>("alerts");
        QTest::newRow("guessed") << QStringList() << 0;
        QTest::newRow("--value") << QStringList{"--value", "WDIR"} << 0;
        QTest::newRow("--variables") << QStringList{"--variables", "WDIR"} << 0;
        QTest::newRow("followed") << QStringList{"--value", "WDIR", "--follow", "--for", "1s"} << 0;
        QTest::newRow("no direction") << QStringList{"--value", "depth"} << 1;
        // The recording's one name, "WDIR, depth", passes for a direction's, so the replay shows the recorded alert.
        QTest::newRow("mixed") << QStringList{"--value", "WDIR,depth"} << 1;
    }

    void aDirectionThatPassesNorthIsNoLeap()
    {
        QFETCH(const QStringList, options);
        QFETCH(const int, alerts);
        const bool hasDepth = !options.isEmpty();
        QByteArray rows = hasDepth ? "time,station,WDIR,depth\n" : "time,station,WDIR\n";
        for (int second = 0; second < 40; ++second) {
            const QByteArray cell = ',' + QByteArray::number((330 + second) % 360);
            rows += QByteArray::number(1'767'225'600 + second) + ",a" + cell.repeated(hasDepth ? 2 : 1) + '\n';
        }
        const QTemporaryDir folder;
        const QString recording = folder.filePath("turning.tidemark");
        for (const Outcome& run :
             {runOn(m_folder.file("turning.csv", rows), options + QStringList{"--checks", "--record", recording}),
              runOn(recording, {"--checks"}), runOn(recording, {"--checks", "--variables", "all"})}) {
            QVERIFY2(run.status == 0 && run.err.contains(QString("alerts: %1").arg(alerts)), qPrintable(run.err));
        }
    }

    void aRuleKnowsTheOneVariableOfARecording()
    {
        const QString recording = m_folder.file("one.tidemark");
        runOn(m_table, {"--value", "WVHT", "--record", recording});
        const Outcome run = runOn(recording, {"--alert", "c's \"WVHT (m)\" > 3"});
        QVERIFY2(run.status == 0 && run.err.contains("alerts: 1"), qPrintable(run.err));
    }

    void aVariableThatALiveSourceNeverBringsIsAnError()
    {
        const QString log = m_folder.file("log.jsonl", "{\"station\":\"a\",\"v\":1}\n{\"station\":\"b\",\"v\":1}\n");
        const Outcome run = runOn(log, {"--follow", "--for", "1s", "--variables", "v,typo"});
        QCOMPARE(run.status, 1);
        QVERIFY2(run.err.contains("\"typo\", which no input has brought"), qPrintable(run.err));
    }

    void aGroupFieldThatNoRecordHasIsTold()
    {
        const Outcome run =
            runOn("-", {"--value", "v", "--group", "regoin"}, "{\"station\":\"a\",\"v\":1,\"region\":\"N\"}\n");
        QVERIFY2(run.err.contains("\"regoin\""), qPrintable(run.err));
    }

    void aRosterGivesGroupsAndFindsMissingStations_data()
    {
        QTest::addColumn<QByteArray>("roster");
        QTest::newRow("plain") << QByteArray(
            "station,name,lat,lon,group\na,Cape,50.5,1,N\nb,,,,N\nz,Lost,1,1,S\na,,,,N\n");
        QTest::newRow("as a spreadsheet saves it")
            << QByteArray("\xef\xbb\xbfGroup;Station;Lat;Lon\r\nN;a;50,5;1\r\nN ;\"b\";;\r\n;;;\r\nS;z;1;1");
    }
    void aRosterGivesGroupsAndFindsMissingStations()
    {
        QFETCH(const QByteArray, roster);
        const Outcome run = runOn(m_table, {"--value", "WVHT", "--stations", m_folder.file("roster.csv", roster),
                                            "--summary", m_folder.file("summary.json")});
        QCOMPARE(rowsWith(run.out, "N,"),
                 (QByteArrayList{"2026-01-01T00:00:00Z,a,1,2.5", "2026-01-01T00:00:01Z,b,2,2.5",
                                 "2026-01-01T00:00:04Z,b,2,2.5"}));
        QVERIFY2(run.err.contains("without an update: 1 (\"z\")"), qPrintable(run.err));
        QCOMPARE(QJsonDocument::fromJson(m_folder.read("summary.json"))["missing_stations"].toArray(), QJsonArray{"z"});
    }

    void aBadRosterIsRefused_data()
    {
        QTest::addColumn<QByteArray>("roster");
        QTest::addColumn<QString>("message");
        QByteArray many = "station,group\n";
        for (int i = 0; i <= 4096; ++i) {
            many += "s" + QByteArray::number(i) + ",g" + QByteArray::number(i) + '\n';
        }
        QTest::newRow("two groups") << QByteArray("station,group\n44013,N\n44013,S\n")
                                    << "line 3: the station \"44013\" is in two groups";
        QTest::newRow("no station") << QByteArray("who,group\na,N\n") << "needs a column \"station\"";
        QTest::newRow("position") << QByteArray("station,lat,lon\na,91,0\n") << "no position";
        QTest::newRow("half a position") << QByteArray("station,lat\na,1\n") << "both lat and lon";
        QTest::newRow("not UTF-8") << QByteArray("station\nK\xf6ln\n") << "in UTF-8";
        QTest::newRow("empty") << QByteArray() << "empty";
        QTest::newRow("limit") << many << "limit of 4096 groups";
    }
    void aBadRosterIsRefused()
    {
        QFETCH(const QByteArray, roster);
        QFETCH(const QString, message);
        const Outcome run = runOn(m_table, {"--value", "WVHT", "--stations", m_folder.file("roster.csv", roster)});
        QCOMPARE(run.status, 1);
        QVERIFY2(run.err.contains(message), qPrintable(run.err));
        QCOMPARE(run.out, "");
    }

    void noOutputReplacesTheRoster()
    {
        const QString roster = m_folder.file("roster.csv", "station\na\n");
        QVERIFY(runOn(m_table, {"--value", "WVHT", "--stations", roster, "--sorted", roster}).status > 0);
        QCOMPARE(m_folder.read("roster.csv"), "station\na\n");
    }

    void theSortedReadingsNameTheirVariable()
    {
        runOn(m_table, m_all + QStringList{"--sorted", m_folder.file("sorted.csv")});
        QCOMPARE(m_folder.read("sorted.csv"),
                 "value,station,variable\n1.5,b,WVHT\n2.5,a,WVHT\n4,c,WVHT\n9,a,WTMP\n20,c,WTMP\n25,b,WTMP\n");
    }

    void realBuoysGiveTheRowsOfSeparateRuns()
    {
        NEED_DATA();
        const QString input = dataPath("ndbc/latest_obs");
        const QStringList analysis = {"--expire", "6h", "--forecast", "6h", "--flags"};
        const QByteArray all = runOn(input, analysis + QStringList{"--variables", "all"}).out;
        for (const char* const variable : {"WVHT", "PRES"}) {
            const QByteArrayList alone = rowsWith(runOn(input, analysis + QStringList{"--value", variable}).out, "");
            QVERIFY(alone.size() > 20'000);
            QVERIFY(rowsWith(all, QByteArray(variable) + ',') == alone);
        }
    }

private:
    ScratchFolder m_folder;
    const QString m_table = m_folder.file("buoys.csv", table);
    const QStringList m_all = {"--variables", "all", "--group", "region"};
};

QTEST_GUILESS_MAIN(VariablesCommandTest)
#include "variables_command_test.moc"
