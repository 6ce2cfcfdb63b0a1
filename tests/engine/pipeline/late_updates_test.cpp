#include "engine/sources/sliding_windows.h"
#include "tests/engine/pipeline/live_scripts.h"
#include "tests/support/scratch_folder.h"

#include <QTest>

using namespace tidemark;
using namespace tidemark::test;

class LateUpdatesTest : public QObject {
    Q_OBJECT

private slots:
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
};

QTEST_GUILESS_MAIN(LateUpdatesTest)
#include "late_updates_test.moc"
