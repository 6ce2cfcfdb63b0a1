#include "engine/core/time_budget.h"
#include "engine/core/timing/latency_histogram.h"
#include "engine/core/timing/timing_log.h"
#include "tests/support/manual_clock.h"

#include <QTest>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

class TimingTest : public QObject {
    Q_OBJECT

private slots:
    void histogramIsWithinOnePercent()
    {
        LatencyHistogram half;
        LatencyHistogram all;
        for (int us = 1; us <= 10'000; ++us) {
            (us % 2 == 0 ? half : all).add(std::chrono::microseconds(us));
        }
        all.add(half);
        const LatencySummary summary = all.summary();
        QCOMPARE(summary.count, 10'000U);
        QVERIFY(summary.p50Us >= 5001 && summary.p50Us <= 5051);
        QVERIFY(summary.p99Us >= 9901 && summary.p99Us <= 10'000);
        QCOMPARE(summary.maxUs, 10'000.0);

        all.clear();
        all.add(0ns);
        QCOMPARE(all.summary().p50Us, 0.0);
        all.add(1000h);
        QCOMPARE(all.summary().p99Us, 3.6e12);
    }

    void aRangeNamesTheBackendsThatAnsweredIt()
    {
        TimingRun whole;
        whole.samples.resize(2);
        whole.samples[0].endSeconds = 1;
        whole.samples[0].origin = {{"a"}, "card", ""};
        whole.samples[1].endSeconds = 2;
        whole.samples[1].origin = {{"b", "a"}, "", "processor"};
        const auto named = [&](double from, double to) {
            TimingRun run = whole;
            run.cut(from, to);
            return run.backendName() + " on " + run.backend.device + ": " + run.workload;
        };
        QCOMPARE(named(0, 1), "cuda on card: a");
        QCOMPARE(named(2, 3), "cpu on processor: b, a");
        QCOMPARE(named(0, 3), "cuda, then cpu on card, then processor: a, b");
        QVERIFY(named(5, 6).ends_with(": no updates"));
    }

    void timingLogIsBoundedAndLosesNoUpdate()
    {
        TimingLog log;
        for (int i = 0; i < 5000; ++i) {
            LatencyHistogram histogram;
            histogram.add(i == 33 ? 7ms : 20us);
            const LatencySummary latency = histogram.summary();
            log.add({i + 0.0,
                     i + 1.0,
                     latency,
                     histogram.bins(),
                     {latency.maxUs},
                     {},
                     {{latency.maxUs, i + 0.5, {}, "a", 1}}});
        }
        QVERIFY(log.samples().size() < 1500);
        const TimingSample all = merged(log.samples());
        QCOMPARE(all.latency.count, 5000U);
        QVERIFY(all.latency.p50Us >= 20 && all.latency.p50Us < 20.21);
        QCOMPARE(all.stageUs[0], 4999 * 20 + 7000.0);
        QCOMPARE(all.slowest.size(), 10U);
        QCOMPARE(all.slowest[0].seconds, 33.5);
    }

    void aBudgetKeepsATaskToItsShare()
    {
        ManualClock clock;
        TimeBudget budget({.share = 0.01, .shortestPeriod = 5ms, .longestPeriod = 1s});
        const auto runsAgainAfter = [&](Duration cost, Duration period) {
            const bool ran = budget.runIfDue(clock, [&] { clock.advance(cost); });
            clock.advance(period - cost - 1ns);
            const bool tooSoon = budget.runIfDue(clock, [] {});
            clock.advance(1ns);
            return ran && !tooSoon && budget.isDue(clock.now());
        };
        QVERIFY(runsAgainAfter(1ms, 100ms));
        QVERIFY(runsAgainAfter(1us, 5ms));
        QVERIFY(runsAgainAfter(200ms, 1s));
    }

    void aBudgetTellsHowMuchWorkFits()
    {
        TimeBudget budget;
        QCOMPARE(budget.itemsIn(1s), 0U);
        budget.spent(Instant(), Instant(2s), 1000);
        QCOMPARE(budget.itemsIn(3s), 1500U);
    }
};

QTEST_APPLESS_MAIN(TimingTest)
#include "timing_test.moc"
