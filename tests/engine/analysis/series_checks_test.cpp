#include "tests/support/engine/checked_series.h"

#include <QTest>

#include <functional>
#include <random>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// The spike flags of a steady station that reports after each of these intervals, in seconds. Flag i is about the
/// report between intervals i and i + 1.
std::string spikeFlagsAfter(const std::vector<double>& intervals)
{
    std::vector<std::pair<Duration, double>> timed = {{0s, 1}};
    for (const double seconds : intervals) {
        timed.emplace_back(timed.back().first + std::chrono::round<Duration>(seconds * 1s), timed.size() % 2);
    }
    return flagsOf(Check::Spike, "spike=5", timed).substr(2);
}

} // namespace

/// The checks that judge a station by its own reports.
class SeriesChecksTest : public QObject {
    Q_OBJECT

private slots:
    void grossRange()
    {
        QCOMPARE(flagsOf(Check::GrossRange, "range=0,40,5,30", every(1h, {5, 30, 4, 40, -1, 41})), "113344");
        QCOMPARE(flagsOf(Check::GrossRange, "", every(1h, {5, 1e30})), "22");
        StationChecks checks(CheckSettings::parse({"range=0,40"}));
        std::vector<Alert> alerts;
        QCOMPARE(takeUpdate(checks, 0, "a", {Time(), 20, 10, 99}, alerts)[Check::GrossRange], Flag::Fail);
        QCOMPARE(alerts.at(0).message, "a reads 99, outside 0 to 40");
        checks.withdraw(0);
        QCOMPARE(checks.lastVerdict(0)[Check::GrossRange], Flag::Missing);
    }

    void spikeIsMeasuredFromTheMeanOfItsNeighbours()
    {
        // Each flag is that of the value before.
        QCOMPARE(flagsOf(Check::Spike, "spike=3,6", every(1h, {1, 1, 5, 1, 1, 8, 1, 1, 1})), "221313431");
        QCOMPARE(flagsOf(Check::Spike, "spike=3", {{0s, 1}, {0s, 9}, {0s, 1}}), "223");
    }

    void rateOfChangeAtAnySpacing()
    {
        QCOMPARE(flagsOf(Check::RateOfChange, "rate=2/1h", every(30min, {0, 1, 2.5, 2, 0})), "21313");
        QCOMPARE(flagsOf(Check::RateOfChange, "rate=10/s", every(100ms, {0, 0.9, 2, 2.5})), "2131");
        QCOMPARE(flagsOf(Check::RateOfChange, "rate=1/1ms", every(250us, {0, 0.2, 0.5})), "213");
        QCOMPARE(flagsOf(Check::RateOfChange, "rate=1/s", {{0s, 0}, {0s, 9}, {10s, 9}}), "221");
    }

    void flatLineAtAnySpacing()
    {
        QCOMPARE(flagsOf(Check::FlatLine, "flat=2h,4h", every(1h, {1, 2, 2, 2, 2, 2, 3})), "2113341");
        QCOMPARE(flagsOf(Check::FlatLine, "flat=20ms,40ms", every(10ms, {1, 2, 2, 2, 2, 2, 3})), "2113341");
        QCOMPARE(flagsOf(Check::FlatLine, "flat=2s,9s,0.5", every(1s, {1, 1.2, 0.9, 1.1, 2})), "21331");
        // Each change is within the tolerance, but no three values are.
        QCOMPARE(flagsOf(Check::FlatLine, "flat=2s,9s,0.5", every(1s, {0, 0.4, 0.8, 1.2, 1.6})), "21111");
    }

    void noSpikeIsJudgedBesideAGap()
    {
        const auto flags = [](const std::vector<double>& values) {
            return flagsOf(Check::Spike, "spike=1,2", every(10min, values)).substr(1);
        };
        QCOMPARE(flags({4, 4, 4, missing, 9, 9, 14, 9}), "212244");
        QCOMPARE(flags({4, missing, 9, 9, 9}), "221");
        QCOMPARE(flags({4, 4, missing, missing, missing, 9, 9, 9}), "2221");
        QCOMPARE(flags({4, 4, 4, missing, 9, missing, 4, 4, 4}), "212221");
        QCOMPARE(flags({4, 4, missing, 9, 9, missing, 4, 4, missing, 9, 9, missing, 4, 4}), "222222222");
    }

    void noSpikeIsJudgedBesideAGapByLearntLimits()
    {
        std::vector<double> values(60);
        std::ranges::generate(values, [i = 0]() mutable { return 0.1 * static_cast<double>(++i % 2); });
        values[40] = values[50] = 30;
        values[41] = missing;
        QCOMPARE(flagsOf(Check::Spike, "", every(1h, values)).substr(40, 12), "122111111141");
    }

    void oneMissingReportIsAGapButJitterIsNot()
    {
        std::mt19937 random(3);
        std::vector<double> intervals;
        std::string expected;
        for (int i = 0; i < 2000; ++i) {
            const bool gap = i > 10 && random() % 5 == 0;
            intervals.push_back((gap ? 120 : 60) + static_cast<int>(random() % 25) - 12);
            expected += gap || (i > 0 && intervals[i - 1] > 90) ? '2' : '1';
        }
        QCOMPARE(spikeFlagsAfter(intervals), expected.substr(1));
    }

    void aPeriodIsFoundThoughMostReportsAreMissing()
    {
        std::vector<double> intervals;
        for (int round = 0; round < 6; ++round) {
            intervals.insert(intervals.end(), {3600, 3600, 7200, 7200, 10'800, 28'800, 36'000 + 7200.0 * round});
        }
        QCOMPARE(spikeFlagsAfter(intervals).substr(21, 14), "12222221222222");
    }

    void anIntervalThatRecursInACycleIsNoGap()
    {
        constexpr double day = 86'400;
        for (const std::vector<double>& cycle : std::vector<std::vector<double>>{
                 {600, 3000}, {1200, 2400}, {day / 4, day * 3 / 4}, {600, 600, 2400}, {day, day, day, day, 3 * day}}) {
            std::vector<double> intervals;
            while (intervals.size() < 120) {
                intervals.insert(intervals.end(), cycle.begin(), cycle.end());
            }
            intervals[59] += intervals[60]; // A report is missed after the longest interval.
            intervals.erase(intervals.begin() + 60);
            QCOMPARE(spikeFlagsAfter(intervals).substr(16), std::string(102, '1').replace(42, 2, "22"));
        }
    }

    void extraReportsHideNoGap()
    {
        QCOMPARE(spikeFlagsAfter({60, 60, 60, 60, 60, 60, 7, 53, 60, 60, 0, 60, 20, 40, 60, 60, 60, 120, 60, 60}),
                 "1111111111111111221");
    }

    void aNewPeriodIsLearnt()
    {
        for (const double period : {10.0, 600.0}) {
            std::vector<double> intervals(50, 60);
            intervals.insert(intervals.end(), 8, period);
            intervals.insert(intervals.end(), {2 * period, period, period});
            QCOMPARE(spikeFlagsAfter(intervals).substr(55), "11221");
        }
    }

    void irregularReportsAreTestedButNotAcrossAnOutage()
    {
        std::mt19937 random(4);
        const auto arrival = [&] { return std::exponential_distribution<double>()(random); };
        const std::array<std::function<double()>, 5> kinds = {
            arrival, [&] { return std::round(2 * arrival()); },
            [&] { return std::uniform_real_distribution<double>(0.1, 2)(random); },
            [&] { return std::lognormal_distribution<double>(0, 2)(random); },
            [&, i = 0]() mutable { return ++i % 3 == 0 ? 1 + arrival() : 0.001; }};
        for (const auto& kind : kinds) {
            std::vector<double> intervals(3000);
            std::ranges::generate(intervals, kind);
            intervals[2000] = 50'000;
            const std::string flags = spikeFlagsAfter(intervals);
            QCOMPARE(flags.substr(1999, 2), "22");
            const auto tested = std::ranges::count(flags, '1');
            QVERIFY2(tested > 2850, std::to_string(tested).c_str());
        }
    }

    void aLongGapIsNoFlatLine()
    {
        const char* const limit = "flat=3h,5h";
        QCOMPARE(flagsOf(Check::FlatLine, limit, every(1h, {1, 2, 3, missing, missing, 3, 3, 3})), "211334");
        QCOMPARE(flagsOf(Check::FlatLine, limit, {{0h, 1}, {1h, 2}, {2h, 3}, {20h, 3}, {21h, 3}, {22h, 3}}), "211113");
        QCOMPARE(flagsOf(Check::FlatLine, limit, {{0h, 3}, {13h, 3}, {14h, 4}}), "211");
        QCOMPARE(flagsOf(Check::FlatLine, limit, every(24h, {3, 3, 3})), "214");
    }

    void settingTheClockRaisesNoFlag_data()
    {
        QTest::addColumn<int>("report");
        QTest::addColumn<int>("days");
        for (const int report : {1, 2, 5, 41}) {
            for (const int days : {-20'000, -1, 20'000}) {
                QTest::addRow("by %d days at report %d", days, report) << report << days;
            }
        }
    }

    void settingTheClockRaisesNoFlag()
    {
        QFETCH(const int, report);
        QFETCH(const int, days);
        // The value rises, but stays the same across the step. Later 40 reports are missing, and then it spikes.
        std::vector<std::pair<Duration, double>> timed;
        for (int i = 0; i < 100; i += i == 49 ? 41 : 1) {
            timed.emplace_back(i * 1min + (i >= report ? days * 24h : 0h), (i >= report ? i - 1 : i) + (i == 97) * 99);
        }
        for (const auto& [check, limit] : {std::pair(Check::Spike, "spike=1"),
                                           {Check::Spike, ""},
                                           {Check::RateOfChange, "rate=1/min"},
                                           {Check::RateOfChange, ""}}) {
            const std::size_t first = flagsOf(check, limit, timed).find_first_of("34");
            QCOMPARE(first, check == Check::Spike && *limit == 0 ? 58U : 57U);
        }
        QCOMPARE(flagsOf(Check::FlatLine, "flat=2min", timed).find_first_of("34"), std::string::npos);
    }

    void aFlatLineLastsThroughAStepBack()
    {
        QCOMPARE(flagsOf(Check::FlatLine, "flat=2h,4h", {{9h, 1}, {10h, 1}, {11h, 1}, {2h, 1}, {3h, 1}}), "21334");
    }

    void theGreatestDoublesDoNotEndTheLearning()
    {
        std::vector<double> values(60'000);
        std::ranges::generate(values, [i = 0]() mutable { return ++i % 2; });
        values[3] = std::numeric_limits<double>::max();
        values[4] = -values[3];
        values.push_back(100);
        QVERIFY(flagsOf(Check::RateOfChange, "", every(1h, values)).ends_with("13"));
    }

    void aRepeatedReportIsNoFlatLine()
    {
        std::vector<std::pair<Duration, double>> repeated;
        std::vector<double> stuck;
        for (int i = 0; i < 400; ++i) {
            stuck.push_back(static_cast<double>(std::min(i, 100) % 7));
            repeated.emplace_back(std::min(i, 100) * 1h, stuck.back());
        }
        for (const char* const limit : {"", "flat=2h,4h"}) {
            QCOMPARE(flagsOf(Check::FlatLine, limit, repeated).find_first_of("34"), std::string::npos);
            QCOMPARE(flagsOf(Check::FlatLine, limit, every(1h, stuck)).back(), '4');
        }
    }
};

QTEST_APPLESS_MAIN(SeriesChecksTest)
#include "series_checks_test.moc"
