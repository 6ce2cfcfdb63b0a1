#include "engine/net/descriptor.h"
#include "engine/net/shm_ring.h"
#include "tests/support/live/live_run.h"
#include "tests/support/live/peers.h"

#include <fcntl.h>
#include <unistd.h>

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
        QVERIFY(!QFile::exists("/dev/shm/tidemark-" + ring()));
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

    void aSerialPortIsWaitedForAndReconnected()
    {
        const ScratchFolder folder;
        const QString device = folder.file("ttyTest");
        LiveRun run("serial://" + device + "?baud=9600");
        for (const QByteArray& lines : {QByteArray("Buoy OS 1.4\r\n\r\nb1,1.5\r\n"), QByteArray("b2,2\r\n")}) {
            QTRY_COMPARE(run.status().state, SourceStatus::State::Waiting);
            const Descriptor master(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), "no pseudo-terminal");
            std::array<char, 64> name{};
            QVERIFY(unlockpt(master.get()) == 0 && ptsname_r(master.get(), name.data(), name.size()) == 0);
            QVERIFY(QFile::link(name.data(), device));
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
