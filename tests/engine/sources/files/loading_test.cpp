#include "engine/formats/reading_options.h"
#include "engine/sources/files/update_store.h"
#include "tests/support/live/live_run.h"
#include "tests/support/live/peers.h"
#include "tests/support/program.h"

#include <QTest>

#include <random>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

class LoadingTest : public QObject {
    Q_OBJECT

private slots:
    void theStoreSortsStablyOnDiskOrInMemory_data()
    {
        QTest::addColumn<int>("inOrder");
        QTest::newRow("in order") << 5000;
        QTest::newRow("out of order late") << 4000;
        QTest::newRow("out of order") << 0;
    }

    void theStoreSortsStablyOnDiskOrInMemory()
    {
        QFETCH(const int, inOrder);
        struct Update {
            Time time;
            StationId station;
            std::vector<float> readings;
        };
        std::mt19937 random(1);
        std::vector<Update> updates;
        UpdateStore store(1000);
        for (int i = 0; i < 5000; ++i) {
            const int second = i < inOrder ? i / 3 : static_cast<int>(random() % 500);
            updates.push_back({Time(second * 1s), static_cast<StationId>(i),
                               std::vector(random() % 3 * (i % 300), static_cast<float>(i))});
            store.add(updates.back().time, updates.back().station, updates.back().readings);
        }
        store.finish();
        QCOMPARE(store.isOnDisk(), inOrder == 5000);
        std::ranges::stable_sort(updates, {}, &Update::time);
        QCOMPARE(store.landmarks().front(), updates.front().time);
        QCOMPARE(store.landmarks().back(), updates.back().time);
        for (const StationId readEvery : {3, 1}) {
            for (const Update& update : updates) {
                const SourceStep step = *store.next();
                QVERIFY(step.time == update.time && step.station == update.station &&
                        step.count == update.readings.size());
                if (std::vector<float> readings(step.count); step.station % readEvery == 0) {
                    store.read(readings);
                    QCOMPARE(readings, update.readings);
                }
            }
            QVERIFY(!store.next());
            store.rewind();
        }
    }

    void aFolderNeedsFewDescriptors()
    {
        const ScratchFolder folder;
        for (int file = 0; file < 300; ++file) {
            folder.write(QString::number(file), "time,value\n1,1\n2,2\n");
        }
        Peer shell("sh", {"-c", R"(ulimit -n 64 && exec "$0" run "$1" --backend cpu)", programPath(), folder.file("")});
        QCOMPARE(outcomeOf(shell).out.count('\n'), 601);
    }

    void aSeekRefillsTheSlidingWindows()
    {
        const ScratchFolder folder;
        const QString file = folder.file("f", "time,value\n1,5\n2,6\n3,1\n");
        QCOMPARE(runProgram({"run", file, "--window", "3", "--from", "3", "--quantiles", "50"}).out,
                 "time,station,count,p50\n1970-01-01T00:00:03Z,f,3,5\n");
    }

    void liveSourcesTakeReadingOptions()
    {
        NEED_PROGRAM("socat");
        LiveRun run("tcp-listen://127.0.0.1:0?window=3&where=kind=t&missing=-9");
        QVERIFY(feed("socat", {"-u", "-", "TCP4:127.0.0.1:" + run.port()},
                     "time,site,kind,id,value\n2,a,t,1,5\n2,a,t,1,5\n2,a,t,2,5\n1,a,t,3,9\n3,a,s,4,9\n4,a,t,5,-9\n5,a,"
                     "t,6,6\n6,a,t,7,7\n"));
        QTRY_COMPARE(run.updates(), QStringList({"a 5", "a 5", "a 5 5", "a 5 5 6", "a 5 6 7"}));
        QCOMPARE(run.finalCounts(), "6 = 5 + 0 + 1");
    }

    void anOutputDoesNotReplaceAnInputWithOptions()
    {
        const ScratchFolder folder;
        const QString file = folder.file("f.csv", "value\n1\n");
        QCOMPARE(runProgram({"run", file + "?value=1", "--sorted", file}).status, 2);
        QCOMPARE(folder.read("f.csv"), "value\n1\n");
    }

    void optionsSurviveBeingCopiedAsACommand()
    {
        const ScratchFolder folder;
        const ColumnChoice choice = withSettings({}, {{"wide", ""},
                                                      {"missing", "-9,mq"},
                                                      {"where", "k=a"},
                                                      {"where", "k=b"},
                                                      {"date-order", "dmy"},
                                                      {"timezone", "-01:00"},
                                                      {"window", "2"}});
        QCOMPARE(withSettings({}, settingsOf(choice)), choice);
        QStringList arguments = {"run", "--quantiles", "1"};
        for (const std::string& each : readingArguments(
                 {{folder.write("f", "date,k,s\n02/01/2026,a,1\n03/01/2026,c,0\n04/01/2026,b,-9\n05/01/2026,b,2\n")},
                  choice,
                  {}})) {
            arguments << QString::fromStdString(each);
        }
        QCOMPARE(runProgram(arguments).out,
                 "time,station,count,p1\n2026-01-02T01:00:00Z,s,1,1\n2026-01-05T01:00:00Z,s,2,1\n");
    }

    void progressShowsOnATerminalOnly()
    {
        NEED_PROGRAM("socat");
        const ScratchFolder folder;
        // The second update is due after 1,000 s, so both runs stay at the first until they are stopped.
        const QStringList arguments = {"run", folder.file("f", "time,value\n1,1\n1000,2\n"), "--speed", "1", "--quiet"};
        Peer piped(programPath(), arguments);
        QTRY_VERIFY_WITH_TIMEOUT(piped.printedErrors().contains("no station column"), 60'000);
        Peer terminal("socat", {"-u", "EXEC:" + programPath() + ' ' + arguments.join(' ') + ",pty,stderr", "-"});
        QTRY_VERIFY_WITH_TIMEOUT(terminal.printed().count("applying: 50% (1 of 2 updates)\r\x1b[K") >= 5, 60'000);
        // The piped run started first, so it has had at least as long to show its progress.
        piped.terminate();
        QVERIFY(piped.waitForFinished());
        QVERIFY(!piped.printedErrors().contains("applying"));
    }
};

QTEST_GUILESS_MAIN(LoadingTest)
#include "loading_test.moc"
