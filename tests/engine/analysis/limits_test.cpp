#include "engine/analysis/alerts/alert_rule.h"
#include "engine/analysis/checks/as_written.h"
#include "tests/support/engine/checked_series.h"

#include <QTest>
#include <fmt/format.h>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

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

} // namespace

/// The limits that a user gives to checks and rules.
class LimitsTest : public QObject {
    Q_OBJECT

private slots:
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

    void theDefaultClearLevelIsReachedAsWritten()
    {
        QCOMPARE(firingsOf("p50 > 10", {11, 9.81, 11, 9.8, 11}), "10001");
        QCOMPARE(firingsOf("p50 < 5", {4, 5.09, 4, 5.1, 4}), "10001");
    }

    void aRulesWaitStartsAgainAfterAStepBack()
    {
        const AlertRule rule = AlertRule::parse("p50 > 1 for 10s");
        RuleWatch watch;
        QVERIFY(!watch.next(rule, Time(1h), 2));
        QVERIFY(!watch.next(rule, Time(0s), 2));
        QVERIFY(watch.next(rule, Time(10s), 2));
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

QTEST_APPLESS_MAIN(LimitsTest)
#include "limits_test.moc"
