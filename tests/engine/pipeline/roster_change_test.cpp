#include "tests/support/engine/channel_runs.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <QTest>

using namespace tidemark;
using namespace tidemark::test;

namespace {

std::shared_ptr<const Roster> rosterOf(const std::map<std::string, std::string>& groups)
{
    auto roster = std::make_shared<Roster>();
    for (const auto& [station, group] : groups) {
        roster->stations[station].group = group;
    }
    return roster;
}

} // namespace

class RosterChangeTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendRows(); }

    void init()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        m_settings = {.backend = onGpu ? BackendChoice::Cuda : BackendChoice::Cpu};
    }

    void aStationGoesBackToTheGroupThatItsInputGaveLast()
    {
        m_settings.roster = rosterOf({{"a", "reef"}});
        Engine engine(m_settings);
        QVERIFY(play(engine, {{series("a", "wind", "south"), at(0), {1}},
                              {series("a", "wind", "north"), at(1), {1}},
                              {series("a", "wind", "south"), at(2), {1}}}));
        QVERIFY(play(engine, {{series("b", "wind", "north"), at(3), {1}}}));
        engine.removeSource(2);
        engine.setRoster(nullptr);
        QCOMPARE(engine.entries({"wind", "south"}).size(), 1U);
        QVERIFY(engine.entries({"wind", "north"}).empty());
    }

    void aReplayKnowsWhereASilentStationWasMoved()
    {
        const ScratchFolder folder;
        const std::string path = folder.path("moved.tidemark");
        {
            Engine engine(m_settings);
            engine.startRecording(path, false);
            QVERIFY(play(engine, {{series("a", "wind", "north"), at(0), {1}}}));
            engine.setRoster(rosterOf({{"a", "reef"}}));
            QCOMPARE(engine.entries({"wind", "reef"}).size(), 1U);
        }
        Engine engine(m_settings);
        engine.addSource(fullSpeed({path}));
        QVERIFY(engine.waitUntilDone(60s));
        engine.setRoster(rosterOf({{"a", "bay"}}));
        QCOMPARE(engine.entries({"wind", "bay"}).size(), 1U);
        QVERIFY(engine.entries({"wind", "reef"}).empty());
    }

    void heldStationsMoveAtOnceAndGoBack()
    {
        Engine engine(m_settings);
        QVERIFY(play(engine, {{series("a", "wind", "north"), at(0), {1}},
                              {series("a", "heat", "north"), at(0), {2, 3}},
                              {series("b", "wind", "north"), at(1), {4}}}));
        const auto held = [&engine](const char* variable, const char* group) {
            return engine.entries({variable, group}).size();
        };
        engine.setRoster(rosterOf({{"a", "reef"}}));
        QCOMPARE(held("wind", "north"), 1U);
        QCOMPARE(held("wind", "reef"), 1U);
        QCOMPARE(held("heat", "reef"), 2U);
        engine.setRoster(rosterOf({{"a", "bay"}}));
        QCOMPARE(held("heat", "reef"), 0U);
        engine.setRoster(nullptr);
        QCOMPARE(held("heat", "bay"), 0U);
        QCOMPARE(held("heat", "north"), 2U);
        QCOMPARE(held("wind", "north"), 2U);
    }

    void stationsMoveWhileTheirSourceIsPaused()
    {
        const ScratchFolder folder;
        SourceSpec spec =
            fullSpeed({folder.file("slow.csv", "time,station,v\n2026-01-01,a,1\n2026-06-01,b,2\n").toStdString()});
        spec.speed = 1;
        Engine engine(m_settings);
        const SourceId source = engine.addSource(spec);
        QTRY_COMPARE(engine.entries().size(), 1U);
        engine.setPaused(source, true);
        engine.setRoster(rosterOf({{"a", "reef"}, {"b", "reef"}}));
        QCOMPARE(engine.entries({"", "reef"}).size(), 1U);
        engine.playOne(source);
        QTRY_COMPARE(engine.entries({"", "reef"}).size(), 2U);
    }

    void moreStationsMoveThanFitABatch()
    {
        Script script;
        std::map<std::string, std::string> groups;
        for (int i = 0; i < 2500; ++i) {
            script.push_back({std::to_string(i), at(i), {static_cast<float>(i)}});
            groups[script.back().station] = i % 5 == 0 ? "few" : "many";
        }
        Engine engine(m_settings);
        QVERIFY(play(engine, script));
        engine.setRoster(rosterOf(groups));
        QCOMPARE(engine.entries({"", "few"}).size(), 500U);
        QCOMPARE(engine.entries({"", "many"}).size(), 2000U);
    }

    void aRecordingReplaysAsTheRun_data()
    {
        QTest::addColumn<bool>("plain");
        QTest::newRow("one channel at first") << true;
        QTest::newRow("variables and groups") << false;
    }

    void aRecordingReplaysAsTheRun()
    {
        QFETCH(const bool, plain);
        const ScratchFolder folder;
        m_settings.prediction.forecast = m_settings.prediction.checks = true;
        const Script script = plain ? randomScript(3000) : channelScript(3000, false);
        const std::array rosters = {rosterOf({{"s0", "reef"}, {"s1", "reef"}, {"s2", "north"}, {"s9", "reef"}}),
                                    rosterOf({{"s0", "bay"}, {"s3", "reef"}}), std::shared_ptr<const Roster>()};
        ChannelLog run;
        {
            Engine engine(m_settings, {&run});
            engine.startRecording(folder.path("run.tidemark"), true);
            for (auto first = script.begin(); const auto& roster : rosters) {
                QVERIFY(play(engine, {first, first + 750}));
                first += 750;
                engine.setRoster(roster);
            }
            QVERIFY(play(engine, {script.end() - 750, script.end()}));
            engine.stopSources();
            engine.totals();
        }
        ChannelLog replay;
        {
            Engine engine(m_settings, {&replay});
            engine.addSource(fullSpeed({folder.path("run.tidemark")}));
            QVERIFY(engine.waitUntilDone(120s));
            engine.stopSources();
            engine.totals();
        }
        QVERIFY(run.rows[plain ? "reef" : "wind in reef"].size() > 50);
        QCOMPARE(replay.inOrder, run.inOrder);
        QCOMPARE(replay.alerts, run.alerts);
    }

private:
    EngineSettings m_settings;
};

QTEST_GUILESS_MAIN(RosterChangeTest)
#include "roster_change_test.moc"
