#include "tests/engine/pipeline/live_scripts.h"
#include "tests/support/scratch_folder.h"

#include <QTest>

using namespace tidemark;
using namespace tidemark::test;

class LiveSilenceTest : public QObject {
    Q_OBJECT

private slots:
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
};

QTEST_GUILESS_MAIN(LiveSilenceTest)
#include "live_silence_test.moc"
