#include "engine/pipeline/intake/intake.h"
#include "tests/support/engine/scripted_source.h"
#include "tests/support/manual_clock.h"

#include <QTest>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

class IntakeTest : public QObject {
    Q_OBJECT

private slots:
    void batchesForAWindowAreBrief()
    {
        const std::unique_ptr<Backend> backend = openBackend(BackendChoice::Cpu);
        ManualClock clock;
        WakeSignal signal;
        Intake intake(true, clock);
        const Script script(Feed::updateCapacity, {"a", at(0), {1}});
        intake.put(std::make_unique<SourceRunner>(1, fullSpeed({"script"}), std::make_unique<ScriptedSource>(script),
                                                  SourceContext{*backend, clock, signal}));
        SourceRunner& source = *intake.find(1);
        QTRY_COMPARE_WITH_TIMEOUT(source.feed().size(), script.size(), 60'000);

        // Returns the size of the batch, which takes this long.
        const auto process = [&](std::size_t limit, Duration length) {
            const Instant started = clock.now();
            const std::span<const Step> arrived = intake.waiting(source, limit);
            clock.advance(length);
            intake.release(source, arrived, arrived.size(), started);
            return arrived.size();
        };
        QCOMPARE(process(SIZE_MAX, 1900us), 2048U);
        QCOMPARE(process(10, 50ms), 10U);
        QCOMPARE(process(SIZE_MAX, 200ms), Feed::updateCapacity / 4); // The only feed must hold several batches.
        QCOMPARE(process(SIZE_MAX, 1ms), 2048U);
    }
};

QTEST_APPLESS_MAIN(IntakeTest)
#include "intake_test.moc"
