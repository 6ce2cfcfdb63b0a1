#include "engine/formats/wire/frame.h"
#include "engine/formats/wire/frames_or_text.h"
#include "engine/net/descriptor.h"
#include "engine/net/serial_port.h"
#include "engine/net/shm_ring.h"
#include "engine/net/waiting.h"
#include "engine/sources/inputs.h"
#include "tests/support/live/live_run.h"
#include "tests/support/live/peers.h"

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include <cmath>
#include <thread>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

SourceSpec followed(const std::string& path)
{
    return {.inputs = {path}, .columns = {}, .speed = {}, .follow = true};
}

bool shell(const ScratchFolder& folder, const QString& script)
{
    return feed("sh", {"-ec", "cd $0; " + script, folder.file({})});
}

QString ring()
{
    return QString("%1-%2").arg(QTest::currentTestFunction()).arg(getpid());
}

QString ringFile()
{
    return "/dev/shm/tidemark-" + ring();
}

std::string frameOf(std::string_view station, float reading)
{
    std::string bytes;
    appendFrame(bytes, station, std::nullopt, std::span(&reading, 1));
    return bytes;
}

/// A pseudo-terminal that `device` links to.
Descriptor createPort(const QString& device)
{
    Descriptor master(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), "no pseudo-terminal");
    std::array<char, 64> name{};
    const bool made = unlockpt(master.get()) == 0 && ptsname_r(master.get(), name.data(), name.size()) == 0 &&
                      QFile::link(name.data(), device);
    return made ? std::move(master) : Descriptor();
}

/// Lists the rows' stations, and "bad" for each bad row.
struct StationsRead final : RowSink {
    void row(const Row& row) override { all << QString::fromUtf8(row.station); }
    void badRow(std::size_t /*line*/, std::string_view /*cause*/) override { all << "bad"; }

    QStringList all;
};

} // namespace

class LocalTest : public QObject {
    Q_OBJECT

private slots:
    void aFollowedFileSurvivesHalfLinesRotationAndTruncation()
    {
        const ScratchFolder folder;
        LiveRun run(followed(folder.path("log.csv")));
        QTRY_VERIFY(run.lastError().contains("No such file"));
        QVERIFY(shell(folder, "printf 'station,value\\na,1\\nb,2' > log.csv"));
        QTRY_COMPARE(run.updates(), QStringList("a 1"));
        QVERIFY(shell(folder, "echo 5 >> log.csv; exec >> log.csv; mv log.csv old; echo c,3; echo d,4 > log.csv"));
        QTRY_COMPARE(run.updates(), QStringList({"a 1", "b 25", "c 3", "d 4"}));
        QVERIFY(shell(folder, "printf 'value,station\\n5,e\\n' > log.csv"));
        QTRY_COMPARE(run.updates().back(), "e 5");
        QVERIFY(run.events().contains("rotated") && run.events().contains("cut or rewritten"));
        QCOMPARE(run.finalCounts(), "5 = 5 + 0 + 0");
    }

    void noPartOfALineThatARotationSplitsIsRead_data()
    {
        QTest::addColumn<QString>("script");
        QTest::addColumn<QStringList>("updates");
        QTest::addColumn<QString>("counts");
        const QString rest = "printf '2,14\\nc,3\\n' > log.csv";
        QTest::newRow("cut") << rest << QStringList({"a 1", "c 3"}) << "4 = 2 + 2 + 0";
        QTest::newRow("renamed") << "mv log.csv old; " + rest << QStringList({"a 1", "c 3"}) << "4 = 2 + 2 + 0";
        QTest::newRow("begun again") << "printf 'station,value\\nc,3\\n' > log.csv" << QStringList({"a 1", "c 3"})
                                     << "3 = 2 + 1 + 0";
    }

    void noPartOfALineThatARotationSplitsIsRead()
    {
        QFETCH(const QString, script);
        QFETCH(const QStringList, updates);
        const ScratchFolder folder;
        LiveRun run(followed(folder.file("log.csv", "a,1\nb1").toStdString()));
        QTRY_COMPARE(run.applied(), 1U);
        QVERIFY(shell(folder, script));
        QTRY_COMPARE(run.updates(), updates);
        QTEST(run.finalCounts(), "counts");
    }

    void whatRotatesWhileTheSourceWaitsIsReadOrCounted_data()
    {
        QTest::addColumn<QString>("script");
        QTest::addColumn<QStringList>("updates");
        QTest::addColumn<QString>("counts");
        const QString middle = "mv log.csv old; echo b,2 > log.csv; ";
        QTest::newRow("twice") << middle + "mv old older; mv log.csv old; echo c,3 > log.csv"
                               << QStringList({"a 1", "b 2", "c 3"}) << "3 = 3 + 0 + 0";
        QTest::newRow("deleted") << middle + "rm log.csv; echo c,3 > log.csv" << QStringList({"a 1", "c 3"})
                                 << "3 = 2 + 0 + 1";
        QTest::newRow("copied and cut") << "echo b,2 >> log.csv; cp log.csv log.csv.1; echo c,3 > log.csv"
                                        << QStringList({"a 1", "b 2", "c 3"}) << "3 = 3 + 0 + 0";
    }

    void whatRotatesWhileTheSourceWaitsIsReadOrCounted()
    {
        QFETCH(const QString, script);
        QFETCH(const QStringList, updates);
        const ScratchFolder folder;
        LiveRun run(followed(folder.file("log.csv", "").toStdString()));
        QVERIFY(run.waitUntilRunning());
        run.engine().setPaused(run.status().id, true);
        QVERIFY(shell(folder, "echo a,1 >> log.csv"));
        QTRY_VERIFY(run.status().bytes > 0);
        QVERIFY(shell(folder, script));
        run.engine().setPaused(run.status().id, false);
        QTRY_COMPARE(run.updates(), updates);
        QTEST(run.finalCounts(), "counts");
    }

    void aCutAheadOfTheReaderIsCounted()
    {
        const ScratchFolder folder;
        folder.file("long", "a,1\n" + QByteArray(2 << 20, '\n') + "b,2\n");
        LiveRun run(followed(folder.path("log.csv")));
        run.engine().setPaused(run.status().id, true);
        QVERIFY(shell(folder, "mv long log.csv"));
        QTRY_VERIFY(run.status().bytes > 0);
        QVERIFY(shell(folder, "echo c,3 > log.csv"));
        run.engine().setPaused(run.status().id, false);
        QTRY_COMPARE(run.updates(), QStringList({"a 1", "c 3"}));
        QCOMPARE(run.finalCounts(), "3 = 2 + 0 + 1");
    }

    void aLateLineOfARotatedFileIsReadByItsOwnHeader()
    {
        const ScratchFolder folder;
        LiveRun run(followed(folder.file("log.csv", "value,station\n1,a\n14").toStdString()));
        QTRY_COMPARE(run.applied(), 1U);
        QVERIFY(shell(folder, "mv log.csv old; printf 'station,value\\nb,2\\n' > log.csv"));
        QTRY_COMPARE(run.applied(), 2U);
        QVERIFY(shell(folder, "printf '92,x\\n3,c\\n' >> old; echo d,4 >> log.csv"));
        QTRY_COMPARE(run.applied(), 4U);
        QVERIFY(run.updates().contains("c 3") && run.updates().contains("d 4"));
        QCOMPARE(run.finalCounts(), "6 = 4 + 2 + 0");
    }

    void aChangeInTheMiddleOfAFollowedFileIsSeen()
    {
        const ScratchFolder folder;
        const QByteArray blank(40'000, '\n');
        LiveRun run(followed(folder.file("now.csv", "a,1\n" + blank + "b,2\n" + blank).toStdString()));
        QTRY_COMPARE(run.applied(), 2U);
        QVERIFY(shell(folder, "sleep 0.05; printf 7 | dd of=now.csv conv=notrunc bs=1 seek=40006"));
        QTRY_COMPARE(run.updates(), QStringList({"a 1", "b 2", "a 1", "b 7"}));
    }

    void followedFilesThatFollowEachOtherAreOneStation()
    {
        const ScratchFolder folder;
        const auto day = [&](const QByteArray& date, const QByteArray& value) {
            const QByteArray text = "time,value\n" + date + "T10:00:00Z," + value + '\n';
            return folder.file("log_" + date + ".csv", text).toStdString();
        };
        SourceSpec spec = followed(day("2021-01-02", "2"));
        spec.inputs.push_back(day("2021-01-01", "1"));
        const std::vector<SourceSpec> parts = splitByKind(spec);
        QCOMPARE(parts.size(), 1U);
        LiveRun run(parts.front());
        QTRY_COMPARE(run.updates(), QStringList({"log 1", "log 2"}));
        QVERIFY(shell(folder, "echo 2021-01-02T11:00:00Z,3 >> log_2021-01-01.csv"));
        QTRY_COMPARE(run.updates().back(), "log_2021-01-01 3");
    }

    void twoColumnsOfAFollowedFileAreDifferentStations()
    {
        const ScratchFolder folder;
        const std::string path = folder.file("d.csv", "a,b\n5,25\n").toStdString();
        LiveRun run(followed(path + "?value=a"));
        QTRY_COMPARE(run.applied(), 1U);
        run.engine().addSource(followed(path + "?value=b"));
        QTRY_COMPARE(run.updates(), QStringList({"d 5", "d (value=b) 25"}));
    }

    void followedFilesOfOneNameAreDifferentStations()
    {
        const ScratchFolder folder;
        QVERIFY(shell(folder, "mkdir north south; echo 5 > north/data.csv; mkfifo south/data"));
        LiveRun run(followed(folder.path("north/data.csv")));
        QTRY_COMPARE(run.applied(), 1U);
        run.engine().addSource(SourceSpec{{folder.path("south/data")}, {}, {}});
        QVERIFY(shell(folder, "echo 25 > south/data"));
        QTRY_COMPARE(run.updates(), QStringList({"data 5", "data (south) 25"}));
    }

    void aPipeThatEndsWithAFullBlockInMidLineHasBroken()
    {
        const ScratchFolder folder;
        folder.file("block", QByteArray("a,1\n").repeated(1023) + "b,14");
        QVERIFY(shell(folder, "mkfifo pipe"));
        LiveRun run(folder.file("pipe"));
        QVERIFY(shell(folder, "cat block > pipe"));
        QVERIFY(run.engine().waitUntilDone(10s));
        QCOMPARE(run.finalCounts(), "1024 = 1023 + 1 + 0");
    }

    void aPipeIsCutShortWhereAFileWouldBe()
    {
        const ScratchFolder folder;
        folder.file("cut", "time,value\n1,1491.5\n2,1492.25\n3,14");
        QVERIFY(shell(folder, "mkfifo pipe"));
        LiveRun run(folder.file("pipe"));
        QVERIFY(shell(folder, "cat cut > pipe"));
        QVERIFY(run.engine().waitUntilDone(10s));
        QCOMPARE(run.finalCounts(), "3 = 2 + 1 + 0");
    }

    void aPipeWhoseWriterEndsEachLineHasBrokenInMidLine()
    {
        const ScratchFolder folder;
        QVERIFY(shell(folder, "mkfifo pipe"));
        LiveRun run(folder.file("pipe"));
        QFile pipe(folder.file("pipe"));
        QVERIFY(pipe.open(QIODevice::WriteOnly | QIODevice::Unbuffered));
        for (std::uint64_t line = 1; line <= 5; ++line) {
            pipe.write("a,1490.5\n");
            QTRY_COMPARE(run.applied(), line);
            QTest::qWait(3 * pollIntervalMs);
        }
        pipe.write("a,14");
        pipe.close();
        QVERIFY(run.engine().waitUntilDone(10s));
        QCOMPARE(run.finalCounts(), "6 = 5 + 1 + 0");
    }

    void aPauseAfterAPipesHeaderIsNoHabit()
    {
        const ScratchFolder folder;
        QVERIFY(shell(folder, "mkfifo pipe"));
        LiveRun run(folder.file("pipe"));
        QVERIFY(shell(folder, "(echo station,value; sleep 0.3; printf 'a,1\\nb,25') > pipe"));
        QTRY_COMPARE(run.updates(), QStringList({"a 1", "b 25"}));
    }

    void aNamedPipeEndsWithItsWriterUnlessFollowed()
    {
        const ScratchFolder folder;
        QVERIFY(shell(folder, "mkfifo once again"));
        LiveRun once(folder.file("once"));
        QVERIFY(shell(folder, "printf 'a,1\\nb,2' > once"));
        QVERIFY(once.engine().waitUntilDone(10s));
        QCOMPARE(once.updates(), QStringList({"a 1", "b 2"}));

        LiveRun again(followed(folder.path("again")));
        QVERIFY(shell(folder, "echo a,1 > again"));
        QTRY_VERIFY(again.events().contains("the writer has left"));
        QVERIFY(shell(folder, "echo b,2 > again"));
        QTRY_COMPARE(again.updates(), QStringList({"a 1", "b 2"}));
    }

    void aProducerInCLosesNothingOverManyLaps()
    {
        LiveRun run("shm://" + ring());
        QVERIFY(run.waitUntilRunning());
        constexpr int updates = 600'000;
        QVERIFY(feed("shm_example", {ring(), QString::number(updates)}));
        QVERIFY(feed("shm_example", {ring(), "1"}));
        QTRY_COMPARE_WITH_TIMEOUT(run.applied(), updates + 1U, 30'000);
        const QStringList applied = run.updates();
        for (int i = 0; i < updates; i += 997) {
            QCOMPARE(applied[i], QString("b%1 %2 %2.25 %2.5").arg(i % 10).arg(i));
        }
        QCOMPARE(run.finalCounts(), "600001 = 600001 + 0 + 0");
        QVERIFY(!QFile::exists(ringFile()));
    }

    void aProducerMayStartFirstAndItsDropsAreCounted()
    {
        QVERIFY(feed("shm_example", {ring(), "300000", "drop"}));
        LiveRun run("shm://" + ring());
        constexpr std::uint64_t fitting = TIDEMARK_SHM_CAPACITY / 40;
        QTRY_COMPARE_WITH_TIMEOUT(run.status().received, 300'000U, 30'000);
        QCOMPARE(run.finalCounts(), QString("300000 = %1 + 0 + %2").arg(fitting).arg(300'000 - fitting));
    }

    void aRingHasOneReaderAndOutlastsGarbage()
    {
        LiveRun run("shm://" + ring());
        QVERIFY(run.waitUntilRunning());
        LiveRun second("shm://" + ring());
        QTRY_COMPARE(second.lastError(), "the ring has another reader");
        QVERIFY(ShmRing(ring().toStdString(), ShmRing::Role::Producer).write("\xffTMF\x01 no frame at all, sorry"));
        QVERIFY(feed("shm_example", {ring(), "1"}));
        QTRY_COMPARE(run.updates(), QStringList("b0 0 0.25 0.5"));
        QCOMPARE(run.status().losses.skipped, 1U);
    }

    void aDamagedRingIsToldOfAndMended_data()
    {
        QTest::addColumn<QString>("script");
        QTest::addColumn<QString>("cause");
        const QString scribble = "printf scribble | dd of=$0 conv=notrunc bs=8 seek=";
        QTest::newRow("emptied") << ": > $0" << "cut short";
        QTest::newRow("halved") << "truncate -s 4M $0" << "cut short";
        QTest::newRow("rewritten") << "echo a,1 > $0" << "the ring's";
        QTest::newRow("mark") << scribble + '0' << "overwritten";
        QTest::newRow("written") << scribble + "16" << "overwritten";
        QTest::newRow("read") << scribble + "32" << "overwritten";
        QTest::newRow("dropped") << scribble + "48" << "overwritten";
        QTest::newRow("renamed") << "mv $0 $0.old" << "removed";
    }

    void aDamagedRingIsToldOfAndMended()
    {
        QFETCH(const QString, script);
        QFETCH(const QString, cause);
        LiveRun run("shm://" + ring());
        QVERIFY(feed("shm_example", {ring(), "2"}));
        QTRY_COMPARE(run.applied(), 2U);
        QVERIFY(feed("sh", {"-c", script, ringFile()}));
        QTRY_VERIFY2(run.events().contains("reconnected"), qPrintable(run.events()));
        QFile::remove(ringFile() + ".old");
        QVERIFY2(run.lastError().contains(cause), qPrintable(run.lastError()));
        QVERIFY(feed("shm_example", {ring(), "1"}));
        QTRY_COMPARE(run.updates(), QStringList({"b0 0 0.25 0.5", "b1 1 1.25 1.5", "b0 0 0.25 0.5"}));
        QCOMPARE(run.finalCounts(), cause == "removed" ? "3 = 3 + 0 + 0" : "4 = 3 + 0 + 1");
    }

    void aRingThatIsCutCrashesNoThreadOfEitherEnd()
    {
        ShmRing reader(ring().toStdString(), ShmRing::Role::Reader);
        ShmRing producer(ring().toStdString(), ShmRing::Role::Producer);
        QVERIFY(producer.write(std::string(4, '\0')));
        const std::string_view bytes = reader.peek(reader.unread());
        QVERIFY(QFile::resize(ringFile(), 0));
        std::array<float, 4> readings{};
        {
            std::vector<std::jthread> copiers;
            copiers.reserve(readings.size());
            for (float& reading : readings) {
                copiers.emplace_back([&] { std::memcpy(&reading, bytes.data(), sizeof reading); });
            }
        }
        QVERIFY(std::ranges::all_of(readings, [](float reading) { return std::isnan(reading); }));
        QVERIFY_THROWS_EXCEPTION(DamagedRing, reader.release(bytes.size()));
        QVERIFY_THROWS_EXCEPTION(DamagedRing, producer.write("a,1\n"));
        QVERIFY(QFile::remove(ringFile()));
    }

    void aPausedSourceKeepsWhatItHasReadFromARingThatIsCut()
    {
        LiveRun run("shm://" + ring());
        QVERIFY(run.waitUntilRunning());
        run.engine().setPaused(run.status().id, true);
        QVERIFY(run.status().paused);
        QVERIFY(feed("shm_example", {ring(), "1"}));
        QTRY_VERIFY(run.status().bytes > 0);
        QVERIFY(QFile::resize(ringFile(), 0));
        run.engine().setPaused(run.status().id, false);
        QTRY_VERIFY(run.events().contains("reconnected"));
        QCOMPARE(run.updates(), QStringList("b0 0 0.25 0.5"));
    }

    void aByteWithAnErrorSpoilsItsLineOrFrame()
    {
        using namespace std::string_literals;
        const auto asReceived = [](const std::string& bytes) {
            return QByteArray::fromStdString(bytes).replace("\xff", "\xff\xff").toStdString();
        };
        const std::string error = "\xff\0."s;
        const std::string received = "a,1\nb,12" + error + "5\nc,3\n" + error + "\nd,4\n" +
                                     asReceived(frameOf("e", 5)) + asReceived(frameOf("f", 6)).replace(26, 1, error) +
                                     asReceived(frameOf("g", 7));
        for (const std::size_t step : {std::size_t{1}, received.size()}) {
            StationsRead rows;
            FramesOrText reader("port", {}, Medium::Link, rows);
            ErrorMarks marks;
            for (std::size_t at = 0; at < received.size(); at += step) {
                marks.feed(
                    received.substr(at, step), [&](std::string_view good) { reader.feed(good); },
                    [&] { reader.spoil("parity"); });
            }
            QCOMPARE(rows.all.join(' '), "a bad c bad d e bad g");
        }
    }

    void aSerialPortMarksErrorsAndStillCarriesFrames()
    {
        const ScratchFolder folder;
        const Descriptor master = createPort(folder.file("ttyTest"));
        LiveRun run("serial://" + folder.file("ttyTest"));
        QVERIFY2(run.waitUntilRunning(), qPrintable(run.lastError()));
        termios modes{};
        QCOMPARE(tcgetattr(master.get(), &modes), 0);
        QCOMPARE(modes.c_iflag & (INPCK | PARMRK | IGNPAR | ISTRIP), tcflag_t{INPCK | PARMRK});
        const std::string frame = frameOf("a", 1.5);
        QCOMPARE(write(master.get(), frame.data(), frame.size()), std::ssize(frame));
        QTRY_COMPARE(run.updates(), QStringList("a 1.5"));
    }

    void aSerialPortIsWaitedForAndReconnected()
    {
        const ScratchFolder folder;
        const QString device = folder.file("ttyTest");
        LiveRun run("serial://" + device + "?baud=9600");
        for (const QByteArray& lines : {QByteArray("Buoy OS 1.4\r\n\r\nb1,1.5\r\n"), QByteArray("b2,2\r\n")}) {
            QTRY_COMPARE(run.status().state, SourceStatus::State::Waiting);
            const Descriptor master = createPort(device);
            QVERIFY(master);
            QVERIFY2(run.waitUntilRunning(), qPrintable(run.lastError()));
            const std::uint64_t before = run.applied();
            QCOMPARE(write(master.get(), lines.data(), lines.size()), lines.size());
            QTRY_COMPARE(run.applied(), before + 1);
            QVERIFY(QFile::remove(device));
        }
        QCOMPARE(run.updates(), QStringList({"b1 1.5", "b2 2"}));
        QVERIFY(run.events().contains("reconnected at 9600 baud"));
        QCOMPARE(run.finalCounts(), "3 = 2 + 1 + 0");
    }
};

QTEST_GUILESS_MAIN(LocalTest)
#include "local_test.moc"
