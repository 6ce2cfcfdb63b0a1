#include "engine/analysis/alerts/alert_rule.h"
#include "engine/analysis/alerts/storm_grouper.h"
#include "engine/formats/wire/alert_json.h"

#include <QTest>

#include <cmath>

using namespace tidemark;
using namespace std::chrono_literals;

namespace {

using Seconds = std::vector<double>;

/// Returns the seconds at which the rule fires, given pairs of a second and a value.
Seconds firings(std::string_view text, const std::vector<std::pair<int, double>>& values)
{
    const AlertRule rule = AlertRule::parse(text);
    RuleWatch watch;
    Seconds times;
    for (const auto& [second, value] : values) {
        if (const auto firing = watch.next(rule, Time(second * 1s), value)) {
            times.push_back(toSeconds(firing->first.time_since_epoch()));
        }
    }
    return times;
}

Alert alertAt(Duration time, const std::string& cause = "spike")
{
    return {cause, false, "b spiked", {{Time(time), "b", 1.5, 3}}};
}

} // namespace

class AlertsTest : public QObject {
    Q_OBJECT

private slots:
    void aRuleFiresOnceUntilItIsCleared()
    {
        QCOMPARE(firings("p99 > 30", {{0, 30}, {1, 31}, {2, 29.9}, {3, 31}, {4, 29}, {5, 31}}), (Seconds{1, 5}));
        QCOMPARE(firings("p99>30 clear 20", {{1, 31}, {2, 21}, {3, 31}, {4, 20}, {5, 31}}), (Seconds{1, 5}));
        QCOMPARE(firings("P1 <= -5", {{0, -4}, {1, -5}, {2, -4.95}, {3, -6}, {4, 0}, {5, -6}}), (Seconds{1, 5}));
        QCOMPARE(firings("p50 >= 0.7", {{0, NAN}, {1, 0.7}}), Seconds{1});
    }

    void hysteresisSuitsTheSubject()
    {
        // Two slow dips of the pressure, which never comes back by 2%.
        std::vector<std::pair<int, double>> pressure;
        pressure.reserve(800);
        for (int second = 0; second < 800; ++second) {
            pressure.emplace_back(second, 995.01 + 0.1 * std::abs(second % 400 - 200));
        }
        QCOMPARE(firings("p50 < 1000", pressure), (Seconds{151, 551}));
        QCOMPARE(firings("p50 < 0", {{0, 0.1}, {1, -0.1}, {2, 0.1}, {3, -0.1}}), Seconds{1});
    }

    void aRuleWaitsForItsTime()
    {
        QCOMPARE(firings("p99 > 30 for 10s", {{0, 31}, {9, 29}, {10, 31}, {19, 31}, {20, 31}, {21, 31}}), Seconds{20});
        // A result stands until the next update, but a latency does not.
        QCOMPARE(firings("p99 > 30 for 10s", {{0, 31}, {60, 0}}), Seconds{10});
        QCOMPARE(firings("latency > 5ms for 10s", {{0, 0.006}, {60, 0.001}}), Seconds());
        QCOMPARE(firings("latency > 5ms", {{0, 0.004}, {1, 0.006}}), Seconds{1});
    }

    void badRulesNameTheCause_data()
    {
        QTest::addColumn<QString>("cause");
        QTest::newRow("p99 = 3") << "no > or <";
        QTest::newRow("> 3") << "no subject";
        QTest::newRow("p99 >") << "no limit";
        QTest::newRow("p99 > 3,5") << "not a number";
        QTest::newRow("p99 > 3 for") << "nothing follows";
        QTest::newRow("p99 > 3 and p1 < 0") << "not expected";
        QTest::newRow("p99 > 3 clear 4") << "past its limit";
        QTest::newRow("latency > 5") << "latency > 5ms";
    }

    void badRulesNameTheCause()
    {
        QFETCH(const QString, cause);
        try {
            AlertRule::parse(QTest::currentDataTag());
            QFAIL("it was accepted");
        } catch (const std::invalid_argument& error) {
            QVERIFY2(QString(error.what()).contains(cause), error.what());
        }
    }

    void aStormIsGroupedAndLosesNothing()
    {
        StormGrouper grouper;
        std::vector<Alert> out;
        for (int i = 0; i < 100; ++i) {
            grouper.add(alertAt(i * 1ms), Time(i * 1ms), 1s, out);
        }
        grouper.add(alertAt(200ms, "flat"), Time(200ms), 1s, out);
        QCOMPARE(out.size(), 6U);
        QCOMPARE(out.back().cause, "flat");
        grouper.add(alertAt(1s), Time(1s), 1s, out);
        grouper.flush(out);
        QCOMPARE(out.size(), 8U);
        QCOMPARE(out[6].cases.size(), 95U);
        QCOMPARE(out[6].message, "95 more spike alerts, beginning with: b spiked");
        QCOMPARE(out[7], alertAt(1s));
    }

    void anInfiniteValueIsStillJson()
    {
        const std::string line = toJson({"out > 3", true, "out is over 3", {{Time(1s), "", HUGE_VALF, 3}}});
        QVERIFY(line.find(R"("value":null)") != std::string::npos);
        QCOMPARE(toJson(alertFromJson(line)), line);
    }

    void jsonKeepsUsersTextAsText()
    {
        Alert alert{"p99 > 3", true, "a \"b\"\n\\ \xc3\xa9", {{Time(1500ms), "\"},{\n", -27.8, 4}}, "3,6", true};
        for (int cases = 1; cases < 3; ++cases) {
            QCOMPARE(toJson(alert).find('\n'), std::string::npos);
            QCOMPARE(alertFromJson(toJson(alert)), alert);
            alert.cases.push_back({Time(1ns), "", 3e38, 9});
        }
    }
};

QTEST_APPLESS_MAIN(AlertsTest)
#include "alerts_test.moc"
