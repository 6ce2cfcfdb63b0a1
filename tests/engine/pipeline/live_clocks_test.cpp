#include "tests/engine/pipeline/live_scripts.h"
#include "tests/support/scratch_folder.h"

#include <QTest>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// The time that a sender with some wrong clock gives at a tick, where the right time is `now`.
using WrongClock = std::function<Time(int tick, Time now)>;

const std::map<QString, WrongClock>& wrongClocks()
{
    static const std::map<QString, WrongClock> clocks = {
        {"fast", [](int, Time now) { return now + 50min; }},
        {"fast for one report", [](int tick, Time now) { return tick == 10 ? now + 50min : now; }},
        {"fast and then set", [](int tick, Time now) { return tick < 10 ? now + 30min : now; }},
        {"slow", [](int, Time now) { return now - 50min; }},
        {"stepped back", [](int tick, Time now) { return tick < 10 ? now : now - 1h; }},
        {"unset", [](int tick, Time) { return at(0) + tick * 200ms; }},
        {"unset and then set", [](int tick, Time now) { return tick < 10 ? at(0) + tick * 200ms : now; }},
        {"a counter that restarts", [](int tick, Time) { return at(0) + tick % 15 * 200ms; }}};
    return clocks;
}

/// Three sound stations, whose reports are `delay` old, read 10 and from tick 15 on 30. One of them leaves at tick 5.
/// The station with the wrong clock reads between 11 and 12, so the highest reading is never its own after tick 15.
void playFleet(HandFedEngine& fed, const WrongClock& wrongClock, Duration delay, bool wrongOneFirst)
{
    for (int tick = 0; tick < 40; ++tick) {
        const Time now = fed.clock.utcNow();
        const float level = tick < 15 ? 10 : 30;
        Script script = {{"a", now - delay, {level}}, {"b", now - delay, {level}}};
        if (tick < 5) {
            script.push_back({"leaving", now - delay, {0}});
        }
        if (wrongClock) {
            script.insert(wrongOneFirst ? script.begin() : script.end(),
                          {"wrong", wrongClock(tick, now - delay), {11 + static_cast<float>(tick) / 64}});
        }
        fed.send(script);
        fed.wait(200ms);
    }
}

/// For each row of station b: whether the one that left is still held.
std::vector<bool> leavingIsHeld(const Rows& rows)
{
    std::vector<bool> held;
    for (const std::string& row : rows) {
        if (row.starts_with("b ")) {
            held.push_back(row.find(" 0,") != std::string::npos);
        }
    }
    return held;
}

} // namespace

class LiveClocksTest : public QObject {
    Q_OBJECT

private slots:
    void aWrongClockHarmsNoOtherStation_data()
    {
        QTest::addColumn<QString>("kind");
        QTest::addColumn<int>("delaySeconds");
        QTest::addColumn<bool>("first");
        for (const auto& [kind, clock] : wrongClocks()) {
            QTest::addRow("%s", qPrintable(kind)) << kind << 0 << false;
            QTest::addRow("%s, and first to report", qPrintable(kind)) << kind << 0 << true;
            QTest::addRow("%s, in a delayed fleet", qPrintable(kind)) << kind << 60 << false;
            QTest::addRow("%s, and first in a delayed fleet", qPrintable(kind)) << kind << 60 << true;
        }
    }

    void aWrongClockHarmsNoOtherStation()
    {
        QFETCH(const QString, kind);
        QFETCH(const int, delaySeconds);
        QFETCH(const bool, first);
        const EngineSettings settings = settingsWith(2s, {"p100 > 20 for 1s", "p100 > 5 for 10m"}, {"silent=3s"});
        HandFedEngine sound(settings);
        playFleet(sound, nullptr, delaySeconds * 1s, false);

        const ScratchFolder folder;
        const std::string recording = folder.path("run.tidemark");
        HandFedEngine fed(settings);
        fed.engine.startRecording(recording, false);
        playFleet(fed, wrongClocks().at(kind), delaySeconds * 1s, first);
        QCOMPARE(leavingIsHeld(fed.rows.rows), leavingIsHeld(sound.rows.rows));
        QCOMPARE(std::ranges::count(leavingIsHeld(fed.rows.rows), true), 14);
        QCOMPARE(fed.alerted("silent"), Rows{"leaving"});
        QCOMPARE(fed.alerted("p100 > 20 for 1s").size(), 1U);
        QCOMPARE(fed.alerted("p100 > 5 for 10m").size(), 0U);
        QCOMPARE(*fed.engine.totals().clock, fed.clock.utcNow() - 200ms - delaySeconds * 1s);
        QVERIFY(fed.engine.totals().losses.dropped <= 4);
        fed.engine.stopRecording();
        fed.engine.error();

        RowLog rows;
        FindingsLog findings;
        Engine replay(settings, {&rows, &findings});
        replay.addSource(fullSpeed({recording}));
        QVERIFY(replay.waitUntilDone(60s));
        QCOMPARE(rows.rows, fed.rows.rows);
        QVERIFY(findings.alerts() == fed.findings.alerts());
    }

    void aSlowSenderDoesNotMakeRulesOrTheForecastFlicker()
    {
        EngineSettings settings = settingsWith(2s, {"count > 3", "p100 < 20 for 1s"});
        settings.prediction.forecast = true;
        settings.prediction.horizon = 1s;
        Script sound;
        Script all;
        for (int tick = 0; tick < 300; ++tick) {
            const Time now = at(1'700'000'000) + tick * 200ms;
            for (Script* const script : {&sound, &all}) {
                script->push_back({"a", now, {static_cast<float>(tick % 7)}});
                script->push_back({"b", now, {10, 11}});
            }
            all.push_back({"slow", now - 50min, {50, 60, 70}});
        }
        HandFedEngine without(settings);
        without.send(sound);
        const ScratchFolder folder;
        HandFedEngine with(settings);
        with.engine.startRecording(folder.path("run.tidemark"), false);
        with.send(all);
        with.engine.stopRecording();
        QCOMPARE(with.engine.recording()->updates, all.size()); // The file is complete once this is answered.
        QCOMPARE(with.alerted(), Rows{"p100 < 20 for 1s"});
        QVERIFY(with.findings.alerts() == without.findings.alerts());

        const Rows lines = with.findings.takeLines();
        Rows ofOthers = lines;
        std::erase_if(ofOthers, [](const std::string& line) { return line.find(",70 ") != std::string::npos; });
        QCOMPARE(ofOthers, without.findings.takeLines());
        QVERIFY(!ofOthers.back().ends_with("nan"));

        settings.expiry.reset();
        FindingsLog findings;
        Engine replay(settings, {&findings});
        replay.addSource(fullSpeed({folder.path("run.tidemark")}));
        QVERIFY(replay.waitUntilDone(60s));
        QCOMPARE(findings.takeLines(), lines);
        QVERIFY(findings.alerts() == with.findings.alerts());
    }

    void aSlowSenderDoesNotEndALull()
    {
        HandFedEngine fed(settingsWith(std::nullopt, {"p100 > 20 for 3s", "p0 < 0 for 3s"}));
        fed.send({{"a", fed.clock.utcNow(), {30}}});
        for (int tick = 0; tick < 20; ++tick) {
            fed.send({{"slow", fed.clock.utcNow() - 50min, {tick < 15 ? 1.0F : -1.0F}}});
            fed.wait(200ms);
        }
        QCOMPARE(fed.alerted(), Rows{"p100 > 20 for 3s"});
    }

    void aFastStampThatWaitedThroughAStopExpiresNobody()
    {
        HandFedEngine fed(settingsWith(2s));
        Script script;
        const Time start = fed.clock.utcNow();
        for (int tick = 0; tick < 50; ++tick) {
            const Time now = start + tick * 200ms;
            script.insert(script.end(), {{"fast", now + 5s, {1}}, {"a", now, {2}}, {"b", now, {3}}});
            if (tick < 3) {
                fed.send(std::exchange(script, {}));
            }
            fed.clock.advance(200ms);
        }
        const Rows rows = appliedOf(fed, script);
        QCOMPARE(std::ranges::count_if(rows, [](const std::string& row) { return row.ends_with(" 3 1,3"); }), 141);
    }

    void timeGoesOnInABacklogWhoseCountersAllRestart()
    {
        HandFedEngine fed(settingsWith(5s, {"p100 > 20 for 10s"}));
        Script script;
        for (int tick = 0; tick < 60; ++tick) {
            const auto reading = static_cast<float>(tick < 40 ? tick % 20 : tick);
            const Time time = at(tick < 20 ? 100 + tick : tick - 20);
            script.insert(script.end(), {{"a", time, {reading}}, {"b", time, {reading}}});
            if (tick < 30) {
                script.push_back({"leaving", time, {-1}});
            }
        }
        QCOMPARE(appliedOf(fed, script).back(), "b 2 59,59");
        QCOMPARE(fed.alerted(), Rows{"p100 > 20 for 10s"});
    }

    void aBacklogBehindTheOthersTeachesItsOwnPace()
    {
        HandFedEngine fed(settingsWith(std::nullopt, {}, {"range=0,50"}));
        const Time now = fed.clock.utcNow();
        fed.send({{"a", now, {1}}});
        for (int hours = 10; hours > 0; --hours) {
            fed.send({{"hourly", now - hours * 1h, {1}}});
            fed.wait(10ms);
        }
        fed.wait(10s);
        QCOMPARE(fed.alerted("silent"), Rows());
    }

    void aFastStationExpiresWhenItFallsSilent()
    {
        HandFedEngine fed(settingsWith(2s));
        fed.send({{"a", fed.clock.utcNow(), {1}}, {"fast", fed.clock.utcNow() + 30min, {2}}});
        fed.wait(2200ms);
        QCOMPARE(appliedOf(fed, {{"a", fed.clock.utcNow(), {1}}}), Rows{"a 1 1,1"});
    }

    void timePassesWhenOnlyFastStationsReport()
    {
        HandFedEngine fed(settingsWith(2s));
        fed.send({{"leaving", fed.clock.utcNow(), {1}}});
        for (int tick = 0; tick < 12; ++tick) {
            fed.wait(200ms);
            fed.send({{"fast", fed.clock.utcNow() + 30min, {2}}});
        }
        QCOMPARE(fed.rows.rows.at(9), "fast 2 1,2");
        QCOMPARE(fed.rows.rows.back(), "fast 1 2,2");
    }

    void aSlowFirstStationFiresNoRuleInALateFleet()
    {
        HandFedEngine fed(settingsWith(std::nullopt, {"p100 > 5 for 10m"}));
        const Time start = fed.clock.utcNow() - 24h;
        fed.send({{"slow", start - 1h, {9}}, {"a", start, {9}}, {"a", start + 9min, {9}}});
        QCOMPARE(fed.alerted(), Rows());
        fed.send({{"a", start + 10min, {9}}});
        QCOMPARE(fed.alerted().size(), 1U);
    }

    void aFastFileExpiresNoLiveStation()
    {
        HandFedEngine fed(settingsWith(10s));
        const Time now = fed.clock.utcNow();
        fed.send({{"a", now - 1min, {1}}});
        fed.engine.addSource(fullSpeed({"file"}), std::make_unique<ScriptedSource>(Script{{"f", now + 50min, {2}}}));
        QTRY_COMPARE_WITH_TIMEOUT(fed.engine.totals().updates, 2U, 60'000);
        fed.send({{"b", now - 1min, {3}}});
        QCOMPARE(fed.rows.rows, (Rows{"a 1 1,1", "f 2 1,2", "b 3 1,3"}));
    }

    void aFastFileThatPlayedFirstExpiresNoLiveStation()
    {
        RowLog log;
        Engine engine(settingsWith(10s), {&log});
        const Time now = std::chrono::system_clock::now();
        QVERIFY(play(engine, {{"f", now + 50min, {1}}, {"g", now + 50min, {2}}}));
        QVERIFY(play(engine, {{"a", now, {3}}, {"b", now, {4}}}, true));
        QCOMPARE(log.rows.back(), "b 4 1,4");
    }

    void aFileDoesNotReplaceANewerLiveUpdate()
    {
        HandFedEngine fed(settingsWith(std::nullopt));
        fed.send({{"a", at(100), {1}}});
        fed.engine.addSource(fullSpeed({"file"}),
                             std::make_unique<ScriptedSource>(Script{{"a", at(5), {8}}, {"b", at(5), {2}}}));
        QTRY_COMPARE_WITH_TIMEOUT(fed.engine.totals().updates, 2U, 60'000);
        QCOMPARE(fed.rows.rows, (Rows{"a 1 1,1", "b 2 1,2"}));
        QCOMPARE(fed.engine.totals().losses.dropped, 1U);
    }

    void aPresetsExpiryGoesWithItsSource()
    {
        const Script script = {{"a", at(0), {1}}, {"b", at(86'400), {2}}};
        for (const bool usersOwn : {false, true}) {
            RowLog log;
            Engine engine(settingsWith(std::nullopt), {&log});
            const SourceId preset =
                engine.addSource(fullSpeed({"noaa:latest"}), std::make_unique<ScriptedSource>(script));
            QVERIFY(engine.waitUntilDone(60s));
            QCOMPARE(log.rows.back(), "b 1 2,2");
            if (usersOwn) {
                engine.setExpiry(6h);
            }
            engine.removeSource(preset);
            QVERIFY(play(engine, script));
            QCOMPARE(log.rows.back(), usersOwn ? "b 1 2,2" : "b 2 1,2");
        }
    }
};

QTEST_GUILESS_MAIN(LiveClocksTest)
#include "live_clocks_test.moc"
