#include "engine/analysis/checks/silence_check.h"

#include <QTest>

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
};

QTEST_APPLESS_MAIN(SilenceCheckTest)
#include "silence_check_test.moc"
