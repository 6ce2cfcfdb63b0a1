#include "tests/support/engine/scripted_source.h"
#include "tests/support/scratch_folder.h"

#include <QTest>

#include <sqlite3.h>
#include <unistd.h>

#include <thread>

using namespace tidemark;
using namespace tidemark::test;

namespace {

std::atomic<bool> diskStalled = false;
std::atomic<off_t> diskBytes = 0;

ssize_t writeToBadDisk(int descriptor, const void* data, std::size_t size, off_t offset)
{
    while (diskStalled) {
        std::this_thread::sleep_for(1ms);
    }
    if (offset >= diskBytes) {
        errno = ENOSPC;
        return -1;
    }
    return pwrite(descriptor, data, size, offset);
}

} // namespace

/// Records through a write call that the test can stall or fail.
class BadDiskTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        sqlite3_vfs* const system = sqlite3_vfs_find(nullptr);
        for (const char* call : {"pwrite", "pwrite64"}) {
            QCOMPARE(system->xSetSystemCall(system, call, reinterpret_cast<sqlite3_syscall_ptr>(writeToBadDisk)),
                     SQLITE_OK);
        }
    }

    void slowDiskSlowsTheSourceAndLosesNothing()
    {
        diskBytes = off_t{1} << 30;
        Engine engine({BackendChoice::Cpu}, {&m_counter});
        engine.startRecording(m_recording, true);
        diskStalled = true;
        engine.addSource({{"sim:uniform?stations=10&readings=9&period=10ms&updates=2000"}, {}, 1, false});
        const bool finishedDuringStall = engine.waitUntilDone(2500ms);
        const std::size_t appliedDuringStall = m_counter.updates;
        diskStalled = false;
        QVERIFY(!finishedDuringStall);
        QVERIFY(appliedDuringStall <= 1000); // A second's worth: all that a kill would have lost.
        QVERIFY(engine.waitUntilDone(60s));
        engine.stopRecording();
        QCOMPARE(engine.recording()->updates, 2000U);
    }

    void fullDiskKeepsWhatWasWritten()
    {
        diskBytes = 1 << 20;
        RowLog live;
        Engine engine({BackendChoice::Cpu}, {&live});
        engine.startRecording(m_recording, true);
        QVERIFY(play(engine, randomScript(5000, 400)));
        engine.stopRecording();
        const RecordingStatus status = *engine.recording();
        QVERIFY2(status.error.find("has stopped: the disk is full") != std::string::npos, status.error.c_str());
        QCOMPARE(live.rows.size(), 5000U);
        QCOMPARE(status.updates + status.lost, 5000U);

        RowLog replayed;
        Engine second({BackendChoice::Cpu}, {&replayed});
        second.addSource({{m_recording}, {}, maxSpeed, true});
        QVERIFY(second.waitUntilDone(60s));
        QVERIFY(status.updates > 100);
        live.rows.resize(status.updates);
        QCOMPARE(replayed.rows, live.rows);
    }

private:
    struct Counter final : BatchObserver {
        void applied(const AppliedBatch& applied) override { updates += applied.steps.size(); }

        std::atomic<std::size_t> updates = 0;
    };

    Counter m_counter;
    ScratchFolder m_folder;
    std::string m_recording = m_folder.path("run.tidemark");
};

QTEST_GUILESS_MAIN(BadDiskTest)
#include "bad_disk_test.moc"
