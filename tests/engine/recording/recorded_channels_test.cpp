#include "engine/recording/recording_cursor.h"
#include "tests/support/engine/channel_runs.h"
#include "tests/support/engine/predictors.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <filesystem>

using namespace tidemark;
using namespace tidemark::test;

class RecordedChannelsTest : public QObject {
    Q_OBJECT

private slots:
    void init()
    {
        m_settings = {.backend = BackendChoice::Cpu, .expiry = 60s};
        m_settings.prediction.checks = m_settings.prediction.flags = true;
        m_settings.prediction.limits = {"range of wind in north=0,45", "silent=off"};
        m_settings.prediction.rules = {"p50 of heat in each group > 30 for 5s", "s1's wind > 40"};
    }

    void aReplayIsTheRun_data() { addBackendRows(); }
    void aReplayIsTheRun()
    {
        QFETCH(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        m_settings.prediction.forecast = true;
        for (const bool live : {false, true}) {
            const auto run = record(channelScript(3000, true), live);
            QVERIFY(run->alerts.size() > 20);
            m_settings.backend = onGpu ? BackendChoice::Cuda : BackendChoice::Cpu;
            m_settings.expiry.reset();
            const auto again = replay();
            QCOMPARE(again->inOrder, run->inOrder);
            QCOMPARE(again->alerts, run->alerts);
            QCOMPARE(RecordingReader(m_path).progress().updates, 3000U);
            m_settings.expiry = 60s;
        }
    }

    void aSeekGivesTheRestOfTheRun()
    {
        m_settings.prediction.predictor = m_folder.write("p.cu", QByteArray::fromStdString(countingMedian(false)));
        m_settings.batchLimit = 200;
        const Script script = channelScript(20'000, true);
        const Rows all = record(script)->inOrder;
        RecordingReader reader(m_path);
        QVERIFY(reader.entry(reader.progress().chunks - 1)->keyframe.chunk > 0);

        SourceSpec spec = fullSpeed({m_path});
        spec.from = script[19'500].time;
        const auto isEnd = [&all](const Rows& rows) {
            return rows.size() > 500 && std::ranges::equal(rows, std::span(all).last(rows.size()));
        };
        QVERIFY(isEnd(replay(spec)->inOrder));
        m_settings.prediction.predictor.clear(); // The recorded outputs take its place.
        QVERIFY(isEnd(replay(spec)->inOrder));
    }

    void aGroupsReadingsAreStoredOnce()
    {
        const auto bytesWith = [this](std::optional<std::string_view> group) {
            std::mt19937 random(1);
            Script script(300, {series("a", "wind", group), at(0), std::vector<float>(1000)});
            for (Scripted& update : script) {
                std::ranges::generate(update.readings, [&] { return static_cast<float>(random()); });
            }
            record(script);
            return static_cast<double>(std::filesystem::file_size(m_path));
        };
        QVERIFY(bytesWith("north") < 1.15 * bytesWith(std::nullopt));
    }

    void aReplayCanChooseVariablesAndGroups()
    {
        m_settings.prediction = {};
        const Script script = channelScript(1000, false);
        ChannelRows expected = record(script)->rows;
        std::erase_if(expected, [](const auto& channel) { return !channel.first.starts_with("heat"); });
        SourceSpec spec = fullSpeed({m_path});
        spec.columns.variables = {"heat"};
        QCOMPARE(replay(spec)->rows, expected);

        SourceSpec respelt = spec;
        respelt.columns.variables = {"HEAT"};
        QCOMPARE(replay(respelt)->rows.at("HEAT in north"), expected["heat in north"]);

        Roster roster;
        for (const Scripted& update : script) {
            roster.stations[std::string(SeriesName::unpack(update.station).station)].group = "all";
        }
        m_settings.roster = std::make_shared<Roster>(roster);
        QCOMPARE(replay(spec)->rows, (ChannelRows{{"heat", expected["heat"]}, {"heat in all", expected["heat"]}}));
    }

    void aRosterRegroupsAReplayAsItWouldTheRun()
    {
        m_settings.prediction = {};
        const Script script = channelScript(2000, true);
        record(script);
        m_settings.roster = std::make_shared<Roster>(Roster{{{"s0", {"", {}, "north"}}, {"s2", {"", {}, "east"}}}});
        ChannelLog direct;
        Engine engine(m_settings, {&direct});
        QVERIFY(play(engine, script));
        m_settings.expiry.reset();
        QCOMPARE(replay()->inOrder, direct.inOrder);
    }

    void anotherInputMayMoveARecordedStation()
    {
        m_settings = {.backend = BackendChoice::Cpu, .quantiles = Quantiles::parse("100")};
        record({{series("a", "v", "N"), at(0), {5}},
                {series("a", "v", "N"), at(20), {5}},
                {series("b", "v", "S"), at(30), {1}}});
        SourceSpec spec =
            fullSpeed({m_path, m_folder.write("more.csv", "time,station,g,v\n1970-01-01T00:00:10Z,a,S,7\n")});
        spec.columns.variables = {"v"};
        spec.columns.group = "g";
        QCOMPARE(replay(spec)->rows.at("v in S"), (Rows{"a 1 7", "b 1 1"}));
    }

    void aSlidingWindowTakesEachRecordedUpdateOnce()
    {
        m_settings = {.backend = BackendChoice::Cpu, .quantiles = Quantiles::parse("100")};
        record({{series("a", "v", "N"), at(0), {5}}, {series("a", "v", "N"), at(1), {4}}});
        SourceSpec spec = fullSpeed({m_path});
        spec.columns.window = 10;
        QCOMPARE(replay(spec)->rows, (ChannelRows{{"v", {"a 1 5", "a 2 5"}}, {"v in N", {"a 1 5", "a 2 5"}}}));
    }

    void aRuleOnAStationThatExpiresFiresInAReplayToo()
    {
        m_settings.prediction = {};
        const Script script = {{"a", at(0), {5}}, {"b", at(600), {1}}};
        record(script);
        m_settings.expiry.reset();
        m_settings.prediction.rules = {"a's value > 4 for 30s"};
        QCOMPARE(replay()->alerts, Rows{": a's value > 4 for 30s: a at 30"});
    }

    void theOverviewCountsAStationThatMovesOnce()
    {
        m_settings = {.backend = BackendChoice::Cpu, .snapshots = true};
        SourceSpec spec =
            fullSpeed({m_folder.write("moves.csv", "time,station,g,v\n0,a,N,1\n1,a,S,1\n2,a,W,1\n3,b,N,5\n4,c,N,6\n")});
        spec.columns.group = "g";
        Engine engine(m_settings);
        engine.addSource(spec);
        QVERIFY(engine.waitUntilDone(60s));
        QCOMPARE(engine.sources().front().info.overviews->at("").back().median, 5);
    }

    void eachVariableOfAFileHasAnOverview()
    {
        m_settings = {.backend = BackendChoice::Cpu, .snapshots = true};
        SourceSpec spec = fullSpeed({m_folder.write("two.csv", "time,station,u,v\n0,a,1,\n1,b,2,20\n2,c,3,\n")});
        spec.columns.variables = {"all"};
        Engine engine(m_settings);
        engine.addSource(spec);
        QVERIFY(engine.waitUntilDone(60s));
        const Overviews overviews = *engine.sources().front().info.overviews;
        QCOMPARE(overviews.at("u").back().median, 2);
        QCOMPARE(overviews.at("v").back().median, 20);
    }

    void positionsAreKept()
    {
        m_settings.prediction = {};
        const std::string table = m_folder.write("moves.csv", "time,station,lat,lon,value\n"
                                                              "2026-01-01T00:00:00Z,a,1.5,2,1\n"
                                                              "2026-01-01T00:00:01Z,b,,,1\n"
                                                              "2026-01-01T00:00:02Z,a,,,1\n"
                                                              "2026-01-01T00:00:03Z,a,3,359,1\n");
        m_settings.roster = std::make_shared<Roster>(Roster{{{"b", {"", Location{7, 8}}}}});
        {
            Engine engine(m_settings);
            engine.startRecording(m_path, true);
            engine.addSource(fullSpeed({table}));
            QVERIFY(engine.waitUntilDone(60s));
        }
        RecordingReader reader(m_path);
        RecordingCursor cursor(reader, {});
        std::vector<std::optional<Location>> locations;
        while (const RecordedStep* const step = cursor.next()) {
            if (step->kind == StepKind::Update) {
                locations.push_back(cursor.location());
            }
        }
        QVERIFY(locations == (std::vector<std::optional<Location>>{Location{1.5, 2}, Location{7, 8}, Location{1.5, 2},
                                                                   Location{3, -1}}));
    }

private:
    std::unique_ptr<ChannelLog> record(const Script& script, bool live = false) const
    {
        auto log = std::make_unique<ChannelLog>();
        Engine engine(m_settings, {log.get()});
        engine.startRecording(m_path, true);
        play(engine, script, live);
        engine.stopSources();
        engine.totals();
        return log;
    }

    std::unique_ptr<ChannelLog> replay(const std::optional<SourceSpec>& spec = std::nullopt) const
    {
        auto log = std::make_unique<ChannelLog>();
        Engine engine(m_settings, {log.get()});
        engine.addSource(spec.value_or(fullSpeed({m_path})));
        engine.waitUntilDone(120s);
        engine.stopSources();
        engine.totals();
        return log;
    }

    EngineSettings m_settings;
    ScratchFolder m_folder;
    const std::string m_path = m_folder.path("run.tidemark");
};

QTEST_GUILESS_MAIN(RecordedChannelsTest)
#include "recorded_channels_test.moc"
