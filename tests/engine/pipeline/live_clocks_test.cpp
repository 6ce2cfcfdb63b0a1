#include "engine/sources/sliding_windows.h"
#include "tests/support/engine/hand_fed_engine.h"
#include "tests/support/scratch_folder.h"

#include <QTest>

using namespace tidemark;
using namespace tidemark::test;

namespace {

EngineSettings settingsWith(std::optional<Duration> expiry, std::vector<std::string> rules = {},
                            std::vector<std::string> limits = {})
{
    EngineSettings settings{BackendChoice::Cpu, Quantiles::parse("0,100")};
    settings.expiry = expiry;
    settings.prediction.rules = std::move(rules);
    settings.prediction.checks = !limits.empty();
    settings.prediction.limits = std::move(limits);
    return settings;
}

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

Rows appliedOf(HandFedEngine& fed, const Script& script)
{
    fed.rows.rows.clear();
    fed.send(script);
    return fed.rows.rows;
}

Script reports(Time first, Duration gap, std::initializer_list<float> readings)
{
    Script script;
    for (const float reading : readings) {
        script.push_back({"a", first + gap * std::ssize(script), {reading}});
    }
    return script;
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

    void aStepBackIsFollowedAtTheThirdUpdate()
    {
        HandFedEngine fed(settingsWith(std::nullopt));
        fed.send(reports(at(100), 1s, {1, 2, 3, 4, 5}));
        QCOMPARE(appliedOf(fed, reports(at(100), 1s, {6, 7, 8, 9})), (Rows{"a 1 8,8", "a 1 9,9"}));
        QCOMPARE(fed.engine.totals().losses.dropped, 2U);
    }

    void aStepBackFromTheRightTimeIsFollowedInABurst()
    {
        HandFedEngine fed(settingsWith(std::nullopt));
        const Time now = fed.clock.utcNow();
        fed.send(reports(now - 50s, 10s, {1, 2, 3, 4, 5, 6}));
        QCOMPARE(appliedOf(fed, reports(now - 45s, 10s, {7, 8, 9})), Rows{"a 1 9,9"});
    }

    void aRestartedCounterIsFollowedThoughSomeReadingsRecur()
    {
        HandFedEngine fed(settingsWith(std::nullopt));
        const Script before = reports(at(0), 1s, {1, 1, 1, 1, 1, 1, 1, 1});
        fed.send(before);
        QCOMPARE(appliedOf(fed, reports(at(0), 1s, {2, 2, 1, 3})), Rows{"a 1 3,3"});
        QCOMPARE(appliedOf(fed, before), Rows());
        QCOMPARE(appliedOf(fed, {{"a", at(4), {4}}}), Rows{"a 1 4,4"});
    }

    void stragglersAndRepeatsAreDropped()
    {
        HandFedEngine fed(settingsWith(std::nullopt));
        const Script backlog = reports(at(100), 1s, {1, 2, 3, 4, 5, 6});
        fed.send(backlog);
        QCOMPARE(appliedOf(fed, {backlog.begin(), backlog.end() - 1}), Rows());
        QCOMPARE(appliedOf(fed, Script(4, {"a", at(50), {9}})), Rows());
        QCOMPARE(appliedOf(fed, reports(at(40), -1s, {9, 8, 7, 6})), Rows());
        for (int i = 0; i < 4; ++i) {
            QCOMPARE(appliedOf(fed, {{"a", at(110 + i), {7}}, {"a", at(60 + i), {9}}}), Rows{"a 1 7,7"});
        }
    }

    void repeatsFromBeforeAStepBackAreDropped()
    {
        HandFedEngine fed(settingsWith(std::nullopt));
        const Script before = reports(at(5000), 1s, {1, 2, 3});
        fed.send(before);
        fed.send(reports(at(100), 1s, {4, 5, 6, 7}));
        QCOMPARE(appliedOf(fed, before), Rows());
        QCOMPARE(appliedOf(fed, {{"a", at(104), {8}}}), Rows{"a 1 8,8"});
    }

    void missedReportsThatComeAfterTheNewestDoNotReplaceIt()
    {
        HandFedEngine fed(settingsWith(std::nullopt));
        const Time now = fed.clock.utcNow();
        fed.send({{"a", now - 1h, {1}}, {"a", now, {2}}});
        QCOMPARE(appliedOf(fed, reports(now - 50min, 10min, {3, 4, 5, 6, 7})), Rows());
    }

    void missedReportsAreDroppedHoweverLateTheDataIs()
    {
        for (const Duration delay : {5s, 600s, 86'400s}) {
            HandFedEngine fed(settingsWith(std::nullopt));
            const Time start = fed.clock.utcNow() - delay - 40min;
            fed.send(reports(start, 1min, {1, 2, 3}));
            fed.send({{"a", start + 40min, {4}}});
            QCOMPARE(appliedOf(fed, reports(start + 3min, 1min, {5, 6, 7, 8, 9})), Rows());
        }
    }

    void aLeapInOldDataThatIsSetRightIsFollowed()
    {
        HandFedEngine fed(settingsWith(std::nullopt));
        fed.send(reports(at(0), 1min, {1, 2, 3}));
        fed.send({{"a", at(0) + 33min, {4}}});
        QCOMPARE(appliedOf(fed, reports(at(0) + 4min, 1min, {5, 6, 7})), Rows{"a 1 7,7"});
    }

    void aBacklogFromBeforeTheStartEndsAtTheNewestReading_data()
    {
        QTest::addColumn<int>("batchLimit");
        QTest::newRow("which is in the same batch") << 1000;
        QTest::newRow("which is in a batch in flight") << 20;
        QTest::newRow("which the fleet has kept") << 1;
    }

    void aBacklogFromBeforeTheStartEndsAtTheNewestReading()
    {
        QFETCH(const int, batchLimit);
        EngineSettings settings = settingsWith(5min, {"p100 > 5 for 30m"});
        settings.batchLimit = batchLimit;
        const ScratchFolder folder;
        HandFedEngine fed(settings);
        fed.engine.startRecording(folder.path("run.tidemark"), false);
        const Time start = fed.clock.utcNow() - 2h;
        const auto ofA = [&](int minute) {
            return Scripted{"a", start + minute * 1min, {static_cast<float>(100 + minute), 200}};
        };
        Script script;
        for (int minute = 0; minute < 10; ++minute) {
            script.insert(script.end(), {ofA(minute), {"b", start + minute * 1min, {150}}});
        }
        for (int minute = -60; minute < 8; ++minute) {
            script.push_back(ofA(minute));
        }
        script.push_back({"b", start + 10min, {150}});
        const Rows rows = appliedOf(fed, script);
        QCOMPARE(Rows(rows.end() - 3, rows.end()), (Rows{"a 3 99,200", "a 3 109,200", "b 3 109,200"}));
        QCOMPARE(*fed.engine.totals().clock, start + 10min);
        QCOMPARE(fed.alerted(), Rows());
        fed.engine.stopRecording();
        QCOMPARE(fed.engine.recording()->updates, rows.size());

        RowLog replayed;
        Engine replay(settings, {&replayed});
        replay.addSource(fullSpeed({folder.path("run.tidemark")}));
        QVERIFY(replay.waitUntilDone(60s));
        QCOMPARE(replayed.rows, rows);
    }

    void aCounterIsFollowedOnceItsReadingsAreNew()
    {
        HandFedEngine fed(settingsWith(std::nullopt));
        fed.send(reports(at(0), 1s, {0, 0, 1, 2, 3, 4, 5, 6}));
        QCOMPARE(appliedOf(fed, reports(at(0), 1s, {0, 0, 7, 8, 9, 4})), (Rows{"a 1 9,9", "a 1 4,4"}));
    }

    void reportsThatWereLostAmongRepeatsAreNoStep()
    {
        const Script all = reports(at(0), 1s, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
        for (const std::vector<int>& lost : {std::vector{3, 5, 7}, {3, 4, 5, 9, 10, 11}}) {
            HandFedEngine fed(settingsWith(std::nullopt));
            Script some = all;
            std::erase_if(some, [&](const Scripted& one) { return std::ranges::count(lost, one.readings[0]) > 0; });
            fed.send(some);
            QCOMPARE(appliedOf(fed, {all.begin(), all.end() - 1}), Rows());
        }
    }

    void aStationThatSendsOnlyRepeatsIsNotSilent()
    {
        HandFedEngine fed(settingsWith(std::nullopt, {}, {"silent=2s"}));
        for (int tick = 0; tick < 39; ++tick) {
            fed.send({{"a", at(0) + tick % 20 * 200ms, {1}}});
            fed.wait(200ms);
        }
        QCOMPARE(fed.engine.totals().losses.dropped, 19U);
        QCOMPARE(fed.alerted("silent"), Rows());
        fed.wait(3s);
        QCOMPARE(fed.alerted("silent"), Rows{"a"});
    }

    void pastAMillionUpdatesAStepIsStillFollowed()
    {
        LateUpdates late;
        const Time now = at(1'700'000'000);
        LateUpdates::Sender busy("busy");
        for (std::size_t i = 0; i < RecentFingerprints::capacity + 2; ++i) {
            late.judge(busy, now, i, now);
        }
        for (const bool catchingUp : {false, true}) {
            LateUpdates::Sender sender(catchingUp ? "a" : "b");
            for (int second = 0; second < 200; ++second) {
                late.judge(sender, at(second), 1, now);
            }
            std::vector<Order> orders;
            orders.reserve(103);
            for (int second = 0; second < 103; ++second) { // The last three come at their own pace.
                orders.push_back(late.judge(sender, at(second), 2, now + std::max(0, second - 99) * 1s, catchingUp));
            }
            QCOMPARE(std::ranges::find(orders, Order::SteppedBack) - orders.begin(), catchingUp ? 2 : 102);
        }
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

    void fingerprintsAreKeptForTheLastMillionUpdates()
    {
        RecentFingerprints recent;
        const auto print = [](std::uint64_t number) { return number * 0x9e37'79b9'7f4a'7c15U >> 7; };
        constexpr std::uint64_t capacity = RecentFingerprints::capacity;
        for (std::uint64_t added = 1; added <= 3 * capacity; ++added) {
            recent.add(print(added));
            if (added < 100 || added % 100'000 == 0) {
                QVERIFY(recent.contains(print(added)) && !recent.contains(print(added + 1)));
                QVERIFY(recent.contains(print(added > capacity ? added - capacity + 1 : 1)));
                QVERIFY(added <= capacity || !recent.contains(print(added - capacity)));
            }
        }
    }

    void aSlidingWindowGoesOnAfterAStepBack()
    {
        SlidingWindows windows;
        const auto add = [&](std::int64_t second, float reading) {
            const auto identity = static_cast<std::size_t>(reading);
            const auto [readings, order, view] =
                windows.add({"a", at(second), {&identity, 1}, std::span(&reading, 1), at(9000)}, 3);
            return order == Order::Late ? "late" : fmt::format("{}", fmt::join(readings.values(), ","));
        };
        QCOMPARE((Rows{add(100, 1), add(101, 2), add(102, 3), add(103, 4)}), (Rows{"1", "1,2", "1,2,3", "2,3,4"}));
        QCOMPARE((Rows{add(100, 1), add(101, 2), add(102, 3)}), Rows(3, "late"));
        QCOMPARE((Rows{add(1, 5), add(2, 6), add(3, 7), add(4, 8)}), (Rows{"late", "late", "3,4,7", "4,7,8"}));
        // It was a backlog after all.
        QCOMPARE((Rows{add(99, 9), add(100, 1), add(101, 2), add(103, 4), add(104, 5)}),
                 (Rows{"7,8,9", "late", "late", "late", "3,4,5"}));
    }

    void timeThatTidemarkStoodStillIsNoSilence_data()
    {
        QTest::addColumn<QString>("cause");
        for (const char* const cause : {"paused", "not listening", "stopped"}) {
            QTest::newRow(cause) << cause;
        }
    }

    void timeThatTidemarkStoodStillIsNoSilence()
    {
        QFETCH(const QString, cause);
        HandFedEngine fed(settingsWith(std::nullopt, {"p100 > 5 for 30s"}, {"silent=2s"}));
        const Time start = fed.clock.utcNow();
        fed.send({{"a", start, {9}}, {"b", start, {1}}, {"ceased", start, {1}}});
        if (cause == "paused") {
            fed.engine.setPaused(fed.id, true);
            fed.wait(40s);
            fed.engine.setPaused(fed.id, false);
        } else if (cause == "not listening") {
            fed.report(Listening{false});
            fed.wait(40s);
            fed.report(Listening{true});
        } else {
            fed.clock.advance(40s);
        }
        fed.wait(400ms);
        QCOMPARE(fed.alerted(), Rows());
        for (int tick = 1; tick <= 12; ++tick) {
            fed.send({{"a", start + tick * 1s, {1}}, {"b", start + tick * 1s, {1}}});
            fed.wait(200ms);
        }
        QCOMPARE(fed.alerted(), Rows{"ceased"});
        QCOMPARE(fed.engine.prediction().flaggedNow, 1U);
        fed.send({{"ceased", start + 13s, {1}}});
        QCOMPARE(fed.engine.prediction().flaggedNow, 0U);
        QCOMPARE(fed.engine.prediction().flagged, 1U);
    }

    void aReplayCountsTheRecordedSilencesAsFlagged()
    {
        const ScratchFolder folder;
        const std::string path = folder.file("live.tidemark").toStdString();
        const EngineSettings settings = settingsWith(std::nullopt, {}, {"silent=2s"});
        HandFedEngine fed(settings);
        fed.engine.startRecording(path, false);
        fed.send({{"ceased", fed.clock.utcNow(), {1}}});
        for (int tick = 0; tick < 20; ++tick) {
            fed.send({{"a", fed.clock.utcNow(), {1}}});
            fed.wait(200ms);
        }
        fed.engine.stopRecording();
        QCOMPARE(fed.engine.prediction().flagged, 1U);

        Engine replay(settings);
        replay.addSource(fullSpeed({path}));
        QVERIFY(replay.waitUntilDone(30s));
        QCOMPARE(replay.prediction().flagged, 1U);
    }

    void aSleepIsNotLearntAsAUsualGap()
    {
        HandFedEngine fed(settingsWith(std::nullopt, {}, {"range=0,50"}));
        for (int tick = 0; tick < 40; ++tick) {
            fed.send({{"a", fed.clock.utcNow(), {1}}});
            if (tick < 20) {
                fed.send({{"ceased", fed.clock.utcNow(), {1}}});
            }
            if (tick == 10) {
                fed.clock.advance(1h);
            }
            fed.wait(200ms);
        }
        QCOMPARE(fed.alerted("silent"), Rows{"ceased"});
    }

    void aBacklogRaisesNoAlertsAndHidesNone()
    {
        HandFedEngine fed(settingsWith(std::nullopt, {"p100 > 20"}, {"range=0,50"}));
        fed.send({{"old", at(0), {1}}}, {.catchingUp = true}, StepKind::WarmUp);
        fed.send({{"a", at(1), {99}}}, {.catchingUp = true});
        QCOMPARE(fed.rows.rows, Rows{"a 2 1,99"});
        QCOMPARE(fed.alerted(), Rows());
        fed.send({{"a", at(2), {99}}});
        QCOMPARE(fed.alerted(), (Rows{"a", "p100 > 20"}));
    }

    void aLostSourceIsOneAlert()
    {
        HandFedEngine fed(settingsWith(std::nullopt, {}, {"range=0,50"}));
        const auto sendForAWhile = [&fed] {
            for (int tick = 0; tick < 4; ++tick) {
                fed.send({{"a", fed.clock.utcNow(), {1}}});
                fed.wait(200ms);
            }
        };
        fed.wait(10s);
        sendForAWhile();
        fed.wait(4s);
        QCOMPARE(fed.alerted("source").size(), 0U);
        fed.wait(20s);
        QCOMPARE(fed.alerted("source").size(), 1U);

        sendForAWhile();
        fed.report(LinkEvent{LinkEventKind::Down, "connection refused"});
        fed.wait(3s);
        QCOMPARE(fed.alerted("source").size(), 2U);
        QCOMPARE(fed.findings.alerts().back().message, "the source script is lost: connection refused");
    }

    void aFailedSourceLeavesStormsGrouped()
    {
        HandFedEngine fed(settingsWith(std::nullopt, {}, {"range=0,50"}));
        fed.engine.addSource(fullSpeed({"no such file.csv"}));
        QVERIFY(fed.engine.waitUntilDone(60s));
        for (int station = 0; station < 20; ++station) {
            fed.send({{std::to_string(station), fed.clock.utcNow(), {99}}});
            fed.wait(40ms);
        }
        fed.wait(2s);
        QCOMPARE(fed.alerted("range").size(), 20U);
        QCOMPARE(fed.findings.alerts().size(), 6U);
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
