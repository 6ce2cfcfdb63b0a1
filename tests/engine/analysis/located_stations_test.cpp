// The stations' forecast and the `neighbours` check in the engine: batches, backends, groups, replays and seeks.

#include "engine/recording/recording_reader.h"
#include "tests/support/engine/findings_log.h"
#include "tests/support/engine/made_up_weather.h"
#include "tests/support/engine/scripted_source.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

using namespace tidemark;
using namespace tidemark::test;

namespace {

constexpr StationId stationCount = 24;

/// s3 goes wrong, s5 sails east, s7 has no position, s9 comes and goes, and s11 states its position only once.
Script weather(std::size_t readings = 1)
{
    Script script;
    for (auto [id, time, value, location] : MadeUpWeather{.stations = stationCount, .hours = 160}.reports()) {
        const auto hour = static_cast<int>((time - MadeUpWeather::timeAt(0)) / 1h);
        value += id == 3 && hour >= 70 ? 25 : 0;
        location = id == 5 ? Location::of(20, hour / 10.0 - 8) : location;
        location = id == 7 || (id == 11 && hour > 0) ? std::nullopt : location;
        if (id != 9 || hour % 40 <= 25) {
            const std::size_t count = id == 9 && hour % 80 == 25 ? 0 : readings;
            script.push_back({'s' + std::to_string(id),
                              time + id * 1min,
                              std::vector(count, static_cast<float>(value)),
                              {},
                              location});
        }
    }
    return script;
}

struct Run {
    Rows rows;
    std::vector<Alert> alerts;
};

Run runOf(const EngineSettings& settings, const Script& script, const std::string& recording = {})
{
    FindingsLog log;
    Engine engine(settings, {&log});
    if (!recording.empty()) {
        engine.startRecording(recording, true);
    }
    play(engine, script);
    engine.stopSources();
    engine.totals();
    return {log.takeLines(), log.alerts()};
}

} // namespace

class LocatedStationsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendRows(); }

    void init()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        m_settings = {onGpu ? BackendChoice::Cuda : BackendChoice::Cpu, Quantiles::parse("50"), 5h, 500};
        PredictionSettings& prediction = m_settings.prediction;
        prediction.forecast = prediction.stationForecast = prediction.checks = prediction.flags = true;
        prediction.horizon = prediction.stationHorizon = 6h;
        prediction.limits = {"neighbours"};
        prediction.rules = {"station_forecast > 1025", "s2's station_low < 1020 for 3h"};
    }

    void findingsDependOnNeitherBatchesNorBackend()
    {
        EngineSettings plainest = m_settings;
        plainest.backend = BackendChoice::Cpu;
        plainest.batchLimit = 1;
        const Run expected = runOf(plainest, weather(3));
        QVERIFY(expected.rows.back().find("nan") == std::string::npos);
        for (const char* const cause : {"neighbours", "station_forecast > 1025", "s2's station_low < 1020 for 3h"}) {
            QVERIFY2(std::ranges::count(expected.alerts, cause, &Alert::cause) > 0, cause);
        }
        for (const std::size_t batch : {1U, 7U, 4096U}) {
            m_settings.batchLimit = batch;
            const Run run = runOf(m_settings, weather(3));
            QCOMPARE(run.rows, expected.rows);
            QVERIFY(run.alerts == expected.alerts);
        }
    }

    void givingUpInMidBatchChangesNoEarlierRow()
    {
        m_settings.prediction.horizon = m_settings.prediction.stationHorizon = std::nullopt;
        m_settings.prediction.rules.clear();
        Script script = weather();
        for (std::size_t more = 0; more < 5000; ++more) {
            script.push_back({"new" + std::to_string(more), script.back().time, {1000}});
        }
        m_settings.batchLimit = 4096;
        const Rows rows = runOf(m_settings, script).rows;
        QVERIFY(!rows[rows.size() - 5001].ends_with("nan") && rows.back().ends_with("nan"));
        m_settings.batchLimit = 1;
        QCOMPARE(runOf(m_settings, script).rows, rows);
    }

    void theFutureChangesNothing()
    {
        const Script script = weather();
        const Rows all = runOf(m_settings, script).rows;
        QCOMPARE(runOf(m_settings, {script.begin(), script.begin() + 2000}).rows,
                 Rows(all.begin(), all.begin() + 2000));
    }

    void replayAndSeekGiveTheSameFindings_data()
    {
        QTest::addColumn<bool>("hasGroups");
        QTest::addColumn<bool>("hasOtherPositions");
        QTest::newRow("one channel") << false << false;
        QTest::newRow("two groups") << true << false;
        QTest::newRow("a position that the recorded run lacked") << false << true;
    }

    void replayAndSeekGiveTheSameFindings()
    {
        QFETCH(const bool, hasGroups);
        QFETCH(const bool, hasOtherPositions);
        auto roster = std::make_shared<Roster>();
        for (StationId id = 0; hasGroups && id < stationCount; ++id) {
            roster->stations['s' + std::to_string(id)].group = id % 2 == 0 ? "even" : "odd";
        }
        m_settings.roster = roster;
        m_settings.batchLimit = 8;
        const Script script = weather(1500);
        const std::string recording = m_folder.path("weather.tidemark");
        Rows all = runOf(m_settings, script, recording).rows;
        RecordingReader reader(recording);
        QVERIFY(reader.entry(reader.progress().chunks - 1)->keyframe.firstPart >= 1);
        if (hasOtherPositions) {
            roster->stations["s7"].location = Location{20, 0};
            QVERIFY(std::exchange(all, runOf(m_settings, script).rows) != all);
        }

        m_settings.batchLimit = 500;
        FindingsLog log;
        Engine engine(m_settings, {&log});
        const SourceId source = engine.addSource(fullSpeed({recording}));
        QVERIFY(engine.waitUntilDone(60s));
        QCOMPARE(log.takeLines(), all);
        for (const int hour : {155, 0, 110, 75}) {
            engine.seek(source, MadeUpWeather::timeAt(hour));
            QVERIFY(engine.waitUntilDone(60s));
            const auto before =
                std::ranges::lower_bound(script, MadeUpWeather::timeAt(hour), {}, &Scripted::time) - script.begin();
            QCOMPARE(log.takeLines(), Rows(all.begin() + before * (hasGroups ? 2 : 1), all.end()));
        }
    }

    void aSavedStateGoesOnWithTheSameFindingsAndRaisesNoAlertAgain()
    {
        const Script script = weather();
        FindingsLog first;
        Engine engine(m_settings, {&first});
        QVERIFY(play(engine, {script.begin(), script.begin() + 2400}));
        first.takeRows();
        QCOMPARE(first.stationsAlerted("station_forecast > 1025"), Rows{"s3"});
        FindingsLog second;
        Engine successor(m_settings, {&second});
        successor.restoreState(engine.saveState());
        QVERIFY(play(engine, {script.begin() + 2400, script.end()}));
        QVERIFY(play(successor, {script.begin() + 2400, script.end()}));
        QCOMPARE(second.takeLines(), first.takeLines());
        QCOMPARE(second.stationsAlerted("station_forecast > 1025"), Rows());
        QCOMPARE(std::ranges::count(first.stationsAlerted("neighbours"), "s3"), 1);
        QCOMPARE(std::ranges::count(second.stationsAlerted("neighbours"), "s3"), 0);
    }

private:
    ScratchFolder m_folder;
    EngineSettings m_settings;
};

QTEST_GUILESS_MAIN(LocatedStationsTest)
#include "located_stations_test.moc"
