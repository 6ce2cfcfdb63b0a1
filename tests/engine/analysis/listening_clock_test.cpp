#include "engine/analysis/checks/listening_clock.h"

#include <QTest>

#include <random>

using namespace tidemark;
using namespace std::chrono_literals;

class ListeningClockTest : public QObject {
    Q_OBJECT

private slots:
    void onlyTimeSpentListeningCounts()
    {
        const Instant start(1h);
        ListeningClock clock;
        clock.advance(start, {});
        const Time first = clock.now();
        clock.advance(start + 200ms, {});
        clock.advance(start + 400ms, 150ms);
        clock.advance(start + 600ms, Duration::max());
        QCOMPARE(clock.now(), first + 250ms);
        clock.advance(start + 10'600ms, 9s); // A stop and a wait at the same time are lost only once.
        QCOMPARE(clock.now(), first + 550ms);
        QCOMPARE(clock.heardAt(start + 100ms), first + 100ms);
        QCOMPARE(clock.heardAt(start + 500ms), first + 250ms);
        QCOMPARE(clock.heardAt(start + 5s), first + 250ms);
        QCOMPARE(clock.heardAt(start + 11s), first + 950ms);
    }

    void anArrivalKeepsItsTimeThroughLaterBreaks()
    {
        std::mt19937 random(11);
        const auto shortTime = [&] { return std::chrono::milliseconds(random() % 40); };
        ListeningClock clock;
        std::vector<std::pair<Instant, Time>> past;
        for (Instant now(1h); past.size() < 50'000; now += shortTime()) {
            clock.advance(now, random() % 3 == 0 ? 0ms : shortTime());
            past.emplace_back(now, clock.now());
        }
        Time last = Time::min();
        for (const auto& [arrival, then] : past) {
            const Time heardAt = clock.heardAt(arrival);
            QVERIFY(heardAt >= std::exchange(last, heardAt) && heardAt <= then);
            QVERIFY(past.back().first - arrival > 3min || then - heardAt <= 100ms);
        }
    }
};

QTEST_APPLESS_MAIN(ListeningClockTest)
#include "listening_clock_test.moc"
