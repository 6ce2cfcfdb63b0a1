#include "engine/analysis/alerts/alert_rule.h"
#include "engine/analysis/checks/as_written.h"
#include "engine/analysis/checks/station_checks.h"

#include <QTest>
#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <random>
#include <set>
#include <utility>

using namespace tidemark;
using namespace std::chrono_literals;

namespace {

const Verdict& takeUpdate(StationChecks& checks, StationId id, std::string_view name, const Report& report,
                          std::vector<Alert>& alerts)
{
    const CheckedUpdate checked = checks.update(id, name, report, checks.rank(id, report.median), true, alerts);
    checks.silence().hear(id, report.time, report.median, {}, checked);
    return checks.lastVerdict(id);
}

/// One check's flags, as digits, for one station's values at these times.
std::string flagsOf(Check check, const std::string& limit, const std::vector<std::pair<Duration, double>>& values)
{
    StationChecks checks(CheckSettings::parse(limit.empty() ? std::vector<std::string>() : std::vector{limit}));
    std::vector<Alert> alerts;
    std::string flags;
    for (const auto& [time, value] : values) {
        flags += std::to_string(
            static_cast<int>(takeUpdate(checks, 0, "a", {Time(time), value, value, value}, alerts)[check]));
    }
    return flags;
}

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// A missing value has its turn, but gives no report.
std::vector<std::pair<Duration, double>> every(Duration gap, const std::vector<double>& values)
{
    std::vector<std::pair<Duration, double>> timed;
    Duration time{0};
    for (const double value : values) {
        if (!std::isnan(value)) {
            timed.emplace_back(time, value);
        }
        time += gap;
    }
    return timed;
}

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

/// The flag of a station that has long read `usual` among five that read `fleet`, once it has read `value` so often.
Flag flagAmongPeers(Check check, const std::string& limit, double fleet, double usual, double value, int reports)
{
    StationChecks checks(CheckSettings::parse({limit}));
    std::vector<Alert> alerts;
    for (int hour = 0; hour < 40 + reports; ++hour) {
        for (StationId id = 0; id < 6; ++id) {
            const double reading = id > 0 ? fleet : hour < 40 ? usual : value;
            takeUpdate(checks, id, "a", {Time(hour * 1h), reading, reading, reading}, alerts);
        }
    }
    return checks.current(0)[check];
}

/// A 1 for each value, a second after the last, at which the rule fires, and a 0 for each other.
std::string firingsOf(std::string_view text, const std::vector<double>& values)
{
    const AlertRule rule = AlertRule::parse(text);
    RuleWatch watch;
    std::string fired;
    for (const double value : values) {
        fired += watch.next(rule, Time(std::ssize(fired) * 1s), value) ? '1' : '0';
    }
    return fired;
}

/// "station check" for each alert on a fleet of 40 that reports hourly for 20 days. `noise` is standard normal.
std::set<std::string> alertsOnFleet(const std::function<double(StationId station, int hour, double noise)>& reading)
{
    StationChecks checks({});
    std::mt19937 random(7);
    std::normal_distribution<double> normal;
    std::vector<Alert> alerts;
    for (int hour = 0; hour < 480; ++hour) {
        for (StationId id = 0; id < 40; ++id) {
            const auto value = static_cast<double>(reading(id, hour, normal(random)));
            takeUpdate(checks, id, std::to_string(id), {Time(hour * 1h), value, value, value}, alerts);
        }
    }
    std::set<std::string> found;
    for (const Alert& alert : alerts) {
        found.insert(alert.cases.front().station + ' ' + alert.cause);
    }
    return found;
}

double pressure(StationId station, int hour, double noise)
{
    return 1013 + 15 * std::sin(hour / 17.0) + 0.05 * station + 0.2 * noise;
}

} // namespace

class ChecksTest : public QObject {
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

    void aRulesWaitStartsAgainAfterAStepBack()
    {
        const AlertRule rule = AlertRule::parse("p50 > 1 for 10s");
        RuleWatch watch;
        QVERIFY(!watch.next(rule, Time(1h), 2));
        QVERIFY(!watch.next(rule, Time(0s), 2));
        QVERIFY(watch.next(rule, Time(10s), 2));
    }

    void aReadingAtALimitIsJudgedAsWritten_data()
    {
        QTest::addColumn<int>("first");
        QTest::addColumn<int>("decimals");
        QTest::newRow("from -3.0") << -30 << 1;
        QTest::newRow("from 15.700") << 15'700 << 3;
        QTest::newRow("from 1013.25") << 101'325 << 2;
        QTest::newRow("from 101325.1") << 1'013'251 << 1;
        QTest::newRow("from 9999.900") << 9'999'900 << 3;
        QTest::newRow("from 1.23e-20") << 123 << 22;
        QTest::newRow("from 583412.37") << 58'341'237 << 2;
    }

    void aReadingAtALimitIsJudgedAsWritten()
    {
        QFETCH(const int, first);
        QFETCH(const int, decimals);
        const auto text = [&](int steps) { return fmt::format("{}e-{}", steps, decimals); };
        for (int base = first; base < first + 50; ++base) {
            const auto at = [&](int steps) { return std::stod(text(base + steps)); };
            const std::string range =
                fmt::format("range={},{},{},{}", text(base - 6), text(base + 6), text(base - 3), text(base + 3));
            QCOMPARE(flagsOf(Check::GrossRange, range, every(1h, {at(3), at(4), at(6), at(7)})), "1334");
            QCOMPARE(flagsOf(Check::GrossRange, range, every(1h, {at(-3), at(-4), at(-6), at(-7)})), "1334");
            for (const auto& [steps, flag] : {std::pair(3, 1), {4, 3}, {6, 3}, {7, 4}, {-3, 1}, {-4, 3}, {-7, 4}}) {
                const std::string spike = "spike=" + text(3) + ',' + text(6);
                QCOMPARE(flagsOf(Check::Spike, spike, every(1h, {at(-1), at(steps), at(1)})).back(), '0' + flag);
                QCOMPARE(flagAmongPeers(Check::Moved, "moved=" + text(3), at(11), at(0), at(steps), 1), Flag(flag));
                QCOMPARE(flagAmongPeers(Check::Outside, "outside=" + text(3), at(0), at(0), at(steps), 6),
                         Flag(std::min(flag, 3)));
            }
            QCOMPARE(flagsOf(Check::RateOfChange, "rate=" + text(9) + "/0.3s",
                             every(100ms, {at(0), at(3), at(7), at(4), at(0)})),
                     "21313");
            QCOMPARE(flagsOf(Check::FlatLine, "flat=0.2s,0.3s," + text(3),
                             every(100ms, {at(0), at(3), at(0), at(1), at(4), at(0)})),
                     "213411");
            QCOMPARE(firingsOf("p50 > " + text(base), {at(0), at(1)}), "01");
            QCOMPARE(firingsOf("p50 <= " + text(base), {at(1), at(0)}), "01");
            QCOMPARE(firingsOf("p50 >= " + text(base) + " clear " + text(base - 3),
                               {at(-1), at(0), at(-2), at(0), at(-3), at(0)}),
                     "010001");
        }
    }

    void aLimitKeepsEveryDigit()
    {
        QCOMPARE(flagsOf(Check::GrossRange, "range=0.70000001,16.1999999", every(1h, {0.7, 16.2, 9})), "441");
        QCOMPARE(flagsOf(Check::GrossRange, "range=0.69999999,16.2000001", every(1h, {0.7, 16.2})), "11");
        QCOMPARE(flagsOf(Check::Spike, "spike=0.4999999999", every(1h, {15.7, 16.2, 15.7})), "223");
        QCOMPARE(firingsOf("p50 > 16.1999999", {16.2}), "1");
        QCOMPARE(firingsOf("p50 >= 16.2000001", {16.2}), "0");
        QCOMPARE(firingsOf("count > 16777217", {16'777'217, 16'777'218}), "01");
        QCOMPARE(firingsOf("count >= 16777217 clear 16777215", {16'777'216, 16'777'217, 16'777'216, 16'777'217}),
                 "0100");
    }

    void readingsBeyondAFloatAreJudgedByEveryDigit()
    {
        const auto meter = every(1h, {48'213'907, 48'213'908, 48'213'909, 48'213'909, 48'213'909});
        QCOMPARE(flagsOf(Check::FlatLine, "flat=1h,2h", meter), "21134");
        QCOMPARE(flagsOf(Check::GrossRange, "range=0,48213908", meter), "11444");
        const auto prices = every(1h, {583'412.37, 583'412.38, 583'412.37, 583'412.39, 583'412.37});
        QCOMPARE(flagsOf(Check::Spike, "spike=0.01,0.015", prices), "22134");
        QCOMPARE(flagsOf(Check::RateOfChange, "rate=0.01/h", prices), "21133");
        QCOMPARE(firingsOf("p50 > 583412.37", {583'412.37, 583'412.38}), "01");
        QCOMPARE(flagAmongPeers(Check::Moved, "moved=0.02", 583'412.37, 583'412.47, 583'412.49, 1), Flag::Pass);
        QCOMPARE(flagAmongPeers(Check::Moved, "moved=0.02", 583'412.37, 583'412.47, 583'412.5, 1), Flag::Suspect);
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

    void theDefaultClearLevelIsReachedAsWritten()
    {
        QCOMPARE(firingsOf("p50 > 10", {11, 9.81, 11, 9.8, 11}), "10001");
        QCOMPARE(firingsOf("p50 < 5", {4, 5.09, 4, 5.1, 4}), "10001");
    }

    void sumsAreExactAtAnyMagnitude()
    {
        QVERIFY(!sumExceeds({{1, 3e38}, {-1, 1e-45}}, 3e38));
        QVERIFY(sumExceeds({{1, 3e38}, {1, 1e-45}}, 3e38));
        QVERIFY(!sumExceeds({{-1, 1e-45}}, 1e-45));
        QVERIFY(sumExceeds({{-1, 1e-45}}, 9e-46));
        QVERIFY(!sumExceeds({{2, 3e38}}, HUGE_VAL));
        QVERIFY(sumExceeds({{2, 1.5e308}, {-1, 1e308}}, 1.7e308));
        QVERIFY(!sumExceeds({{2, 1.5e308}, {-1, 1.5e308}}, 1.5e308));
        QVERIFY(!sumExceeds({{INT64_MAX, 0.1}}, 0.1, INT64_MAX));
        QVERIFY(sumExceeds({{INT64_MAX, 0.1}}, 0.1, INT64_MAX - 1));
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

    void aStationThatReadsLowSteadilyIsFlagged()
    {
        QCOMPARE(alertsOnFleet(pressure), std::set<std::string>());
        QCOMPARE(alertsOnFleet([](StationId id, int hour, double noise) {
                     return pressure(id, hour, noise) - (id == 7 ? 10 : 0);
                 }),
                 std::set<std::string>{"7 outside"});
    }

    void geographyIsNoFault()
    {
        const auto sea = [](StationId id, double noise) { return (id < 2 ? 29 : 8 + 0.1 * id) + 0.1 * noise; };
        QCOMPARE(alertsOnFleet([&](StationId id, int /*hour*/, double noise) { return sea(id, noise); }),
                 std::set<std::string>());
        // A warm station that cools to the middle of the fleet has left its own place.
        QCOMPARE(alertsOnFleet([&](StationId id, int hour, double noise) {
                     return sea(id == 2 ? 0 : id, noise) - (id == 2 ? std::clamp(0.1 * (hour - 200), 0.0, 19.0) : 0);
                 }),
                 std::set<std::string>{"2 moved"});
    }

    void aFlagThatFlickersAlertsOnce()
    {
        StationChecks checks(CheckSettings::parse({"range=0,10"}));
        std::vector<Alert> alerts;
        for (const auto& [time, value] : every(1s, {11, 5, 11, 5, 5, 11, 5, 5, 5, 12})) {
            takeUpdate(checks, 0, "a", {Time(time), value, value, value}, alerts);
        }
        QCOMPARE(alerts.size(), 2U);
        QCOMPARE(alerts.back().time(), Time(9s));
        QCOMPARE(checks.silence().flagged(), 1U);
    }

    void aSuspectStationThatFailsAlertsAgain()
    {
        StationChecks checks(CheckSettings::parse({"range=-2,40,0,30"}));
        std::vector<Alert> alerts;
        for (const auto& [time, value] : every(1s, {10, 32, 99, 33, 99})) {
            takeUpdate(checks, 0, "a", {Time(time), value, value, value}, alerts);
        }
        QCOMPARE(alerts.size(), 2U);
        QCOMPARE(alerts.back().cases.front(), (Alert::Case{Time(2s), "a", 99, 4}));
    }

    void silenceIsReportedOnceAndNotAfterAGoodbye()
    {
        StationChecks checks(CheckSettings::parse({"silent=10s"}));
        std::vector<Alert> alerts;
        takeUpdate(checks, 0, "a", {Time(0s), 1, 1, 1}, alerts);
        takeUpdate(checks, 1, "b", {Time(0s), 1, 1, 1}, alerts);
        takeUpdate(checks, 0, "a", {Time(5s), 1, 1, 1}, alerts);
        checks.silence().withdraw(1);
        QVERIFY(!checks.silence().nextSilence(Time(15s), false));
        const std::optional<SilenceWatch::Silence> silence = checks.silence().nextSilence(Time(99s), false);
        QVERIFY(silence);
        QCOMPARE(checks.silence().alertOf(*silence, "a", false),
                 (Alert{"silent", false, "a has been silent for over 10 s", {{Time(15s), "a", 1, 9}}, "10s"}));
        QCOMPARE(checks.current(0)[Check::Silent], Flag::Missing);
        QVERIFY(!checks.silence().nextSilence(Time(999s), false));
    }

    void silencesComeInTheOrderOfTheirTimesAndStations()
    {
        constexpr StationId stations = 70;
        SilenceWatch watch(100s, {});
        std::mt19937 random(5);
        std::vector<Time> due(stations, Time::max());
        int silences = 0;
        for (Time now; now < Time(3000s); now += random() % 2 * 1s) {
            for (auto first = std::ranges::min_element(due); *first < now; first = std::ranges::min_element(due)) {
                const std::optional<SilenceWatch::Silence> silence = watch.nextOverdue(now);
                QVERIFY(silence);
                QCOMPARE(silence->station, static_cast<StationId>(first - due.begin()));
                QCOMPARE(silence->due, std::exchange(*first, Time::max()));
                ++silences;
            }
            QVERIFY(!watch.nextOverdue(now));
            const auto id = static_cast<StationId>(random() % stations);
            if (random() % 20 == 0) {
                watch.release(id);
                due[id] = Time::max();
            } else {
                watch.heard(id, now);
                due[id] = now + 100s;
            }
        }
        QVERIFY(silences > 100);
    }

    void badLimitsNameTheCause_data()
    {
        QTest::addColumn<QString>("cause");
        QTest::newRow("ranges=1,2") << "there are range, spike";
        QTest::newRow("range=2,1") << "low limit is above";
        QTest::newRow("range=0,9,1") << "wrong number";
        QTest::newRow("range=0,9,-1,5") << "must lie within";
        QTest::newRow("spike=nan") << "not a number";
        QTest::newRow("spike=-1") << "below 0";
        QTest::newRow("rate=2") << "rate=AMOUNT/TIME";
        QTest::newRow("rate=2/") << "rate=AMOUNT/TIME";
        QTest::newRow("rate=2/0s") << "rate=AMOUNT/TIME";
        QTest::newRow("flat=6h,3h") << "above the failing";
        QTest::newRow("silent") << "silent=TIME";
    }

    void badLimitsNameTheCause()
    {
        QFETCH(const QString, cause);
        try {
            CheckSettings::parse({QTest::currentDataTag()});
            QFAIL("it was accepted");
        } catch (const std::invalid_argument& error) {
            QVERIFY2(QString(error.what()).contains(cause), error.what());
        }
    }
};

QTEST_APPLESS_MAIN(ChecksTest)
#include "checks_test.moc"
