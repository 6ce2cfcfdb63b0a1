#include "engine/analysis/alerts/alert_rule.h"
#include "tests/support/engine/channel_runs.h"
#include "tests/support/test_setup.h"

using namespace tidemark;
using namespace tidemark::test;

namespace {

Rows alertsOf(const Script& script, const Rows& rules, const Rows& limits = {},
              std::optional<Duration> expiry = std::nullopt)
{
    EngineSettings settings{.backend = BackendChoice::Cpu, .expiry = expiry};
    settings.prediction.rules = rules;
    settings.prediction.limits = limits;
    settings.prediction.checks = !limits.empty();
    settings.valueName = "depth";
    ChannelLog log;
    Engine engine(settings, {&log});
    play(engine, script);
    engine.stopSources();
    engine.totals();
    return log.alerts;
}

Script twoRegions()
{
    return {{series("a", "WVHT", "North Sea"), at(0), {5}},
            {series("a", "WTMP", "North Sea"), at(0), {9}},
            {series("b", "WVHT", "South"), at(1), {6}},
            {series("c", "WVHT", ""), at(2), {7}}};
}

} // namespace

class ChannelAlertsTest : public QObject {
    Q_OBJECT

private slots:
    void rulesAreRead_data()
    {
        QTest::addColumn<QString>("written");
        QTest::addColumn<QString>("parts");
        QTest::newRow("plain") << "P99>4" << "p99 > 4|||";
        QTest::newRow("variable") << "p99 OF WVHT > 4" << "p99 of WVHT > 4|WVHT||";
        QTest::newRow("both") << "p50 of wave height in North Sea<4"
                              << "p50 of \"wave height\" in \"North Sea\" < 4|wave height|North Sea|";
        QTest::newRow("quotes") << "count of \"a in b\" in \"<5 m\" < 4"
                                << "count of \"a in b\" in \"<5 m\" < 4|a in b|<5 m|";
        QTest::newRow("each") << "p50 in each group > 4" << "p50 in each group > 4|||";
        QTest::newRow("station") << "44013's WVHT > 4 for 30m" << "44013's WVHT > 4 for 30m|WVHT||44013";
        QTest::newRow("curly") << "Cape Cod\u2019s value > 4" << "\"Cape Cod\"'s value > 4|||Cape Cod";
        QTest::newRow("a group's apostrophe")
            << "p50 in St John's Bay > 4" << "p50 in \"St John's Bay\" > 4||St John's Bay|";
        QTest::newRow("a station's apostrophe")
            << "\"St John's Bay\"'s WVHT > 4" << "\"St John's Bay\"'s WVHT > 4|WVHT||St John's Bay";
    }
    void rulesAreRead()
    {
        QFETCH(const QString, written);
        QFETCH(const QString, parts);
        const AlertRule rule = AlertRule::parse(written.toStdString());
        QCOMPARE(fmt::format("{}|{}|{}|{}", rule.text, rule.scope.variable, rule.scope.group, rule.station),
                 parts.toStdString());
        QCOMPARE(AlertRule::parse(rule.text).text, rule.text);
    }

    void badScopesAreRefused()
    {
        for (const char* const rule :
             {"p50 of > 4", "p50 in > 4", "p50 near North > 4", "p50 of \"WVHT > 4", "'s WVHT > 4"}) {
            QVERIFY_THROWS_EXCEPTION(std::invalid_argument, AlertRule::parse(rule));
        }
        PredictionSettings settings;
        settings.limits = {"range near North=1,2"};
        QVERIFY_THROWS_EXCEPTION(std::invalid_argument, settings.validate(Quantiles::standard()));
    }

    void aRuleOnAnOutputMustWatchWhereThePredictorRuns_data()
    {
        QTest::addColumn<QString>("predictOn");
        QTest::addColumn<QString>("rule");
        QTest::addColumn<bool>("allowed");
        QTest::newRow("everywhere") << "" << "level of WVHT in North > 1" << true;
        QTest::newRow("any variable") << "WVHT" << "level > 1" << true;
        QTest::newRow("the same") << "WVHT in North" << "level of wvht in north > 1" << true;
        QTest::newRow("in each group") << "WVHT in North" << "level in each group > 1" << true;
        QTest::newRow("on each group") << "in each group" << "level of WTMP in South > 1" << true;
        QTest::newRow("no output") << "WVHT" << "p50 of WTMP > 1" << true;
        QTest::newRow("another variable") << "WVHT" << "level of WTMP > 1" << false;
        QTest::newRow("another group") << "in North" << "level in South > 1" << false;
        QTest::newRow("the whole fleet") << "WVHT in North" << "level of WVHT > 1" << false;
        QTest::newRow("the groups") << "WVHT" << "level in each group > 1" << false;
    }
    void aRuleOnAnOutputMustWatchWhereThePredictorRuns()
    {
        QFETCH(const QString, predictOn);
        QFETCH(const QString, rule);
        QFETCH(const bool, allowed);
        PredictionSettings settings;
        settings.predictor = "level.cu";
        settings.predictOn = predictOn.toStdString();
        QCOMPARE(settings.allowsRule(rule.toStdString(), Quantiles::standard(), {}), allowed);
    }

    void aRuleWatchesTheChannelsThatItNames()
    {
        QCOMPARE(alertsOf(twoRegions(), {"p50 > 4"}), (Rows{"WVHT: p50 > 4:  at 0", "WTMP: p50 > 4:  at 0"}));
        QCOMPARE(alertsOf(twoRegions(), {"p99 of wvht > 6"}), Rows{"WVHT: p99 of wvht > 6:  at 2"});
        QCOMPARE(alertsOf(twoRegions(), {"p50 in South > 4"}), Rows{"WVHT in South: p50 in South > 4:  at 1"});
        QCOMPARE(alertsOf(twoRegions(), {"p50 of WVHT in each group > 4"}).size(), 2U);
        QCOMPARE(alertsOf({{"a", at(0), {5}}}, {"p50 of depth > 4", "p50 of WVHT > 4"}),
                 Rows{": p50 of depth > 4:  at 0"});
    }

    void aStationsValueStandsUntilItsNextUpdate()
    {
        Script script = {{series("a", "WVHT"), at(0), {3, 5, 9}}, {series("a", "WTMP"), at(5), {0}}};
        for (const int second : {10, 20, 30, 40}) {
            script.push_back({series("b", "WVHT"), at(second), {1}});
        }
        const Rows rule = {"a's WVHT > 4 for 30s"};
        QCOMPARE(alertsOf(script, rule), Rows{"WVHT: a's WVHT > 4 for 30s: a at 30"});
        QCOMPARE(alertsOf(script, {"a's WVHT > 5", "b's WVHT > 4", "a's WTMP > 4"}), Rows());
        QCOMPARE(alertsOf(script, rule, {}, 15s), Rows());
        script.insert(script.begin() + 3, {series("a", "WVHT"), at(15), {}});
        QCOMPARE(alertsOf(script, rule), Rows());
    }

    void aStationIsCheckedOnceAndByTheNarrowestLimit()
    {
        QCOMPARE(alertsOf(twoRegions(), {}, {"range=0,4"}),
                 (Rows{"WVHT in North Sea: range: a at 0", "WTMP in North Sea: range: a at 0",
                       "WVHT in South: range: b at 1", "WVHT: range: c at 2"}));
        QCOMPARE(alertsOf(twoRegions(), {}, {"range of WVHT in North Sea=0,5", "range of WVHT=0,4", "range=0,10"}),
                 (Rows{"WVHT in South: range: b at 1", "WVHT: range: c at 2"}));
    }

    void aStationIsComparedWithItsGroup()
    {
        Script script;
        for (int second = 0; second < 20; ++second) {
            for (int i = 0; i < 12; ++i) {
                const bool isWarm = i >= 5; // Station 5 reads as the south does, but lies in the north.
                const auto reading = static_cast<float>((isWarm ? 25 : 5) + second % 2 + i * 0.01);
                script.push_back({series(std::to_string(i), "WTMP", i < 6 ? "North" : "South"), at(second), {reading}});
            }
        }
        QCOMPARE(alertsOf(script, {}, {"outside=5"}), Rows{"WTMP in North: outside: 5 at 6"});
    }

    void aDirectionThatPassesNorthIsNoLeap()
    {
        const auto alertsIn = [](const char* variable) {
            Script script;
            for (int second = 0; second < 40; ++second) {
                script.push_back({series("a", variable), at(second), {static_cast<float>((330 + second) % 360)}});
            }
            return alertsOf(script, {}, {"range=0,360"}).size();
        };
        QVERIFY(alertsIn("depth") > 0 && alertsIn("omnidirectional_power") > 0);
        QCOMPARE(alertsIn("WDIR") + alertsIn("wind_direction") + alertsIn("windDir"), 0U);
    }

    void aGroupThatFallsSilentIsNoticedOnce()
    {
        Script script = {{series("a", "", "North"), at(0), {1}}, {series("c", "", "South"), at(0), {1}}};
        for (int second = 0; second < 40; ++second) {
            script.push_back({series("b", "", "South"), at(second), {static_cast<float>(second)}});
        }
        QCOMPARE(alertsOf(script, {}, {"silent=10s"}), (Rows{": silent: a at 10", ": silent: c at 10"}));
        QCOMPARE(alertsOf(script, {}, {"silent=10s", "silent in South=20s"}),
                 (Rows{": silent: a at 10", ": silent: c at 20"}));
        QCOMPARE(alertsOf(script, {}, {"silent=off", "silent in North=20s"}), Rows{": silent: a at 20"});
        QCOMPARE(alertsOf(script, {}, {"silent=10s", "silent in North=off"}), Rows{": silent: c at 10"});
        script.insert(script.begin() + 1, {series("a", "other", "West"), at(0), {1}});
        QCOMPARE(alertsOf(script, {}, {"silent in each group=10s"}), (Rows{": silent: a at 10", ": silent: c at 10"}));
    }
};

QTEST_GUILESS_MAIN(ChannelAlertsTest)
#include "channel_alerts_test.moc"
