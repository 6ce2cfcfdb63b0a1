#include "tests/support/engine/scripted_source.h"
#include "tests/support/manual_clock.h"
#include "tests/support/scratch_folder.h"

#include <QScopeGuard>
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
    diskStalled.wait(true);
    if (offset >= diskBytes) {
        errno = ENOSPC;
        return -1;
    }
    return pwrite(descriptor, data, size, offset);
}

/// A manual clock that also counts the engine's updates, and notices when the engine waits for the recorder.
class EngineProbe final : public Clock, public BatchObserver {
public:
    Instant now() const override { return time.now(); }
    Time utcNow() const override { return time.utcNow(); }

    void waitUntil(WakeSignal& signal, Instant deadline) const override
    {
        // The engine's other waits all have a deadline.
        if (deadline == Instant::max() && std::this_thread::get_id() == m_engineThread.load()) {
            heldUp = true;
        }
        time.waitUntil(signal, deadline);
    }

    void applied(const AppliedBatch& applied) override
    {
        m_engineThread = std::this_thread::get_id();
        updates += applied.steps.size();
    }

    ManualClock time;
    std::atomic<std::size_t> updates = 0;
    mutable std::atomic<bool> heldUp = false;

private:
    std::atomic<std::thread::id> m_engineThread;
};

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
        EngineProbe probe;
        // Such small batches stay on the engine's thread, where the probe looks for a wait.
        Engine engine({.backend = BackendChoice::Cpu, .batchLimit = 8}, {&probe}, Engine::Start::AtOnce, probe);
        engine.startRecording(m_recording, true);
        {
            diskStalled = true;
            const auto endStall = qScopeGuard([] {
                diskStalled = false;
                diskStalled.notify_all();
            });
            // One update is due each millisecond. The clock moves on only when the engine has kept up or is held up.
            engine.addSource({{"sim:uniform?stations=10&readings=9&period=10ms&updates=2000"}, {}, 1, false});
            for (std::size_t ms = 0; ms < 2500; ms += 50) {
                QTRY_VERIFY_WITH_TIMEOUT(probe.heldUp || probe.updates > std::min<std::size_t>(ms, 1999), 60'000);
                probe.time.advance(50ms);
            }
            QVERIFY(probe.heldUp);
            QVERIFY(!engine.waitUntilDone(0s));
            QVERIFY(probe.updates <= 1000); // A kill would have lost these, which is at most a second's worth.
        }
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
        QVERIFY(play(engine, randomScript(5000, 1200)));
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
    ScratchFolder m_folder;
    std::string m_recording = m_folder.path("run.tidemark");
};

QTEST_GUILESS_MAIN(BadDiskTest)
#include "bad_disk_test.moc"
