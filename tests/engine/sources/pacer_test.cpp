#include "engine/sources/playback/pacer.h"
#include "engine/sources/source_spec.h"
#include "tests/support/manual_clock.h"

#include <QTest>

#include <future>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

std::future<std::optional<Instant>> waitInBackground(Pacer& pacer, Time time)
{
    return std::async(std::launch::async, [&pacer, time] { return pacer.waitUntilDue(time); });
}

} // namespace

class PacerTest : public QObject {
    Q_OBJECT

private slots:
    void dueTimesFollowTheSpeed()
    {
        ManualClock clock;
        Pacer pacer(clock);
        pacer.setSpeed(1000);
        const Instant first = *pacer.waitUntilDue(Time(5s));
        auto second = waitInBackground(pacer, Time(25s));
        clock.awaitWaiter(first + 20ms);
        QCOMPARE(second.wait_for(0s), std::future_status::timeout);
        clock.advance(1s);
        QCOMPARE(*second.get() - first, 20ms);
        pacer.setLongestSilence(5s);
        QCOMPARE(*pacer.waitUntilDue(Time(1000h)) - first, 25ms);
    }

    void waitingCanBeSteered()
    {
        const ManualClock clock;
        Pacer pacer(clock);
        pacer.waitUntilDue(Time(0s));
        pacer.setPaused(true);
        pacer.setSpeed(maxSpeed);
        auto distant = waitInBackground(pacer, Time(1000h));
        clock.awaitWaiter(Instant::max());
        QCOMPARE(distant.wait_for(0s), std::future_status::timeout);
        pacer.setPaused(false);
        QVERIFY(distant.get());

        pacer.setSpeed(1);
        pacer.waitUntilDue(Time(1000h));
        distant = waitInBackground(pacer, Time(2000h));
        clock.awaitWaiter(clock.now() + 1000h);
        pacer.stop();
        QVERIFY(!distant.get());
    }
};

QTEST_APPLESS_MAIN(PacerTest)
#include "pacer_test.moc"
