#include "engine/analysis/checks/silence_check.h"

#include <QTest>

#include <array>

using namespace tidemark;
using namespace std::chrono_literals;

class SilenceCheckTest : public QObject {
    Q_OBJECT

private slots:
    void aWaitForRoomIsNotLearntAsAGap()
    {
        SilenceCheck check{CheckSettings()};
        Arrival arrival{1, Time(0s), 0s};
        for (int report = 0; report < 20; ++report) {
            const Duration wait = report == 10 ? 1000s : 0s;
            arrival.heardAt += 1s + wait;
            arrival.waited += wait;
            check.hear(0, Time(report * 1s), 1, {arrival}, {1s});
        }
        const auto waitedBy = [&arrival](SourceId /*source*/) { return arrival.waited; };
        QVERIFY(!check.nextSilence(arrival.heardAt + 10s, true, waitedBy));
        QVERIFY(check.nextSilence(arrival.heardAt + 15s, true, waitedBy));
    }

    void aDroppedUpdateLeavesAStationWithItsSource()
    {
        SilenceCheck check(CheckSettings::parse({"silent=2s"}));
        constexpr SourceId flooded = 1;
        LiveClocks clocks;
        Instant now(1h);
        const auto pass = [&](int tenths, Duration waitInEach) {
            for (int tenth = 0; tenth < tenths; ++tenth) {
                clocks.advance(now += 100ms, false, std::array{SourceWait{flooded, waitInEach}, SourceWait{2, 0s}});
            }
            return check
                .nextSilence(clocks.common().now(), true, [&](SourceId source) { return clocks.waitedBy(source, now); })
                .has_value();
        };
        QVERIFY(!pass(1, 0s));
        check.hear(0, Time(0s), 1, {clocks.arrivalAt(flooded, now)}, {});
        QVERIFY(!pass(15, 0s));
        QVERIFY(!pass(50, 100ms));
        check.noteHeard(0, clocks, now);
        QVERIFY(!pass(50, 100ms));
        QVERIFY(!pass(19, 0s));
        QVERIFY(pass(2, 0s));
    }
};

QTEST_APPLESS_MAIN(SilenceCheckTest)
#include "silence_check_test.moc"
