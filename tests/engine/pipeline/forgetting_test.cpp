#include "engine/sources/sliding_windows.h"
#include "tests/support/engine/findings_log.h"
#include "tests/support/engine/scripted_source.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <QTest>

using namespace tidemark;
using namespace tidemark::test;

namespace {

EngineSettings withExpiry(Duration expiry)
{
    EngineSettings settings{BackendChoice::Cpu, Quantiles::parse("0,50,100")};
    settings.expiry = expiry;
    return settings;
}

/// A new name each second, and two stations that stay. All of the former read 5, so their readings tie.
Script passingNames(int count)
{
    Script script;
    for (int second = 0; second < count; ++second) {
        script.push_back({fmt::format("v{}", second), at(second), {5}});
        if (second % 4 == 0) {
            script.push_back({second % 8 == 0 ? "stays" : "stays too", at(second), {static_cast<float>(second % 11)}});
        }
    }
    return script;
}

std::string csvOf(const Script& script)
{
    std::string text = "time,station,value\n";
    for (const Scripted& update : script) {
        text += fmt::format("{},{},{}\n", formatTime(update.time), update.station, update.readings.front());
    }
    return text;
}

/// Room for this many stations of one reading.
std::size_t memoryFor(std::size_t stations)
{
    return (std::size_t{192} << 20) + stations * (2048 + 48);
}

} // namespace

class ForgettingTest : public QObject {
    Q_OBJECT

private slots:
    void passingNamesAreForgotten_data() { addBackendRows(); }

    void passingNamesAreForgotten()
    {
        QFETCH(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        EngineSettings settings = withExpiry(10s);
        settings.backend = onGpu ? BackendChoice::Cuda : BackendChoice::Cpu;
        const Script script = passingNames(90'000);
        RowLog log;
        Engine engine(settings, {&log});
        QVERIFY(play(engine, script));
        QCOMPARE(log.rows.size(), script.size());
        for (std::size_t i = 20; i < script.size(); ++i) {
            QVERIFY2(log.rows[i].starts_with(script[i].station + " 13 "), log.rows[i].c_str());
        }
        QCOMPARE(engine.totals().stations, mostExpiredStations + 13);

        const Rows names = engine.stationNames();
        QVERIFY(names.size() < 70'000);
        Rows tied;
        for (const Entry& entry : engine.entries()) {
            if (names[entry.station].starts_with('v')) {
                tied.push_back(names[entry.station]);
            }
        }
        QCOMPARE(tied.size(), 11U);
        QVERIFY(std::ranges::is_sorted(tied));
        QCOMPARE(tied.back(), "v89999");
    }

    void whatWasLearntLastsUntilAStationIsForgotten()
    {
        EngineSettings settings = withExpiry(10s);
        settings.prediction.checks = true;
        settings.prediction.limits = {"rate=1/1000d"};
        Script script = passingNames(70'000);
        script.push_back({"v19000", at(70'000), {99}});
        script.push_back({"v21000", at(70'000), {99}});
        const ScratchFolder folder;
        const std::string recording = folder.path("run.tidemark");
        settings.prediction.flags = true;

        std::vector<std::string> expected;
        for (const std::size_t batchLimit : {std::size_t{100'000}, std::size_t{777}}) {
            settings.batchLimit = batchLimit;
            FindingsLog log;
            Engine engine(settings, {&log});
            engine.startRecording(recording, true);
            QVERIFY(play(engine, script));
            const std::vector<Alert> alerts = log.alerts();
            const auto isAbout = [&](std::string_view station) {
                return std::ranges::any_of(alerts, [&](const Alert& alert) {
                    return std::ranges::count(alert.cases, station, &Alert::Case::station) > 0;
                });
            };
            QVERIFY(isAbout("v21000"));
            QVERIFY(!isAbout("v19000"));
            const std::vector<std::string> lines = log.takeLines();
            QVERIFY(expected.empty() || lines == expected);
            expected = lines;
        }

        FindingsLog log;
        Engine replay(settings, {&log});
        replay.addSource(fullSpeed({recording}));
        QVERIFY(replay.waitUntilDone(120s));
        QVERIFY(log.takeLines() == expected);
    }

    void aSeekPastManyNamesGivesTheSameRows()
    {
        const ScratchFolder folder;
        SourceSpec spec = fullSpeed({folder.write("voyages.csv", csvOf(passingNames(140'000)).c_str())});
        RowLog whole;
        Engine first(withExpiry(10s), {&whole});
        first.addSource(spec);
        QVERIFY(first.waitUntilDone(120s));
        QCOMPARE(whole.rows.size(), 175'000U);

        spec.from = at(139'000);
        RowLog end;
        Engine second(withExpiry(10s), {&end});
        second.addSource(spec);
        QVERIFY(second.waitUntilDone(120s));
        QCOMPARE(end.rows, Rows(whole.rows.end() - 1250, whole.rows.end()));
        QCOMPARE(second.totals().stations, first.totals().stations);
    }

    void aMemoryCapForgetsBeforeItRefuses()
    {
        EngineSettings settings = withExpiry(10s);
        settings.memoryBytes = memoryFor(20);
        Engine engine(settings);
        QVERIFY(play(engine, passingNames(1000)));
        QCOMPARE(engine.totals().refused, 0U);
        QCOMPARE(engine.totals().stations, 20U);
    }

    void aPredictorStartsOverOnlyWhenIdsChange()
    {
        const ScratchFolder folder;
        EngineSettings settings = withExpiry(10s);
        settings.backend = BackendChoice::Auto;
        settings.prediction.predictor = folder.write("ids.cu", R"(
            TIDEMARK_OUTPUTS(runs, id);
            struct Predictor {
                float count;
                __device__ void predict(const Fleet& fleet, Outputs& out) { out.runs = ++count; out.id = fleet.station; }
            };)");
        const Script script = passingNames(70'000);
        const auto lastOutputs = [&] {
            FindingsLog log;
            Engine engine(settings, {&log});
            return play(engine, script) ? log.takeRows().back().findings : std::vector<double>(2);
        };
        QCOMPARE(lastOutputs(), (std::vector<double>{static_cast<double>(script.size()), 70'001}));

        settings.memoryBytes = memoryFor(1000);
        const std::vector<double> renumbered = lastOutputs();
        QVERIFY(renumbered[0] > 0 && renumbered[0] < 30'000);
        QVERIFY(renumbered[1] < 20'000);
    }

    void aFullFleetStillExpires()
    {
        EngineSettings settings = withExpiry(10s);
        settings.memoryBytes = memoryFor(2);
        RowLog log;
        Engine engine(settings, {&log});
        QVERIFY(play(engine, {{"a", at(0), {1}}, {"b", at(0), {2}}, {"c", at(5), {3}}, {"d", at(20), {4}}}));
        QCOMPARE(log.rows, (Rows{"a 1 1,1,1", "b 2 1,2,2", "d 1 4,4,4"}));
        QCOMPARE(engine.totals().refused, 1U);
    }

    void aStationCannotGrowPastTheCap()
    {
        EngineSettings settings = withExpiry(1h);
        settings.memoryBytes = memoryFor(3);
        RowLog log;
        Engine engine(settings, {&log});
        QVERIFY(play(engine, {{"a", at(0), {1}},
                              {"b", at(0), {2}},
                              {"a", at(1), std::vector<float>(46, 7)},
                              {"a", at(2), std::vector<float>(44, 3)}}));
        QCOMPARE(log.rows, (Rows{"a 1 1,1,1", "b 2 1,2,2", "a 45 2,3,3"}));
        QCOMPARE(engine.totals().refused, 1U);
        QCOMPARE(engine.totals().losses.dropped, 1U);
    }

    void slidingWindowsAreForgottenByTheSameRule()
    {
        SlidingWindows windows;
        windows.setLimits({10s, {}});
        const auto add = [&](int station, int second) {
            const std::size_t identity = 0;
            const float reading = 1;
            return windows.add({std::to_string(station), at(second), {&identity, 1}, std::span(&reading, 1)}, 5)
                .readings.size();
        };
        for (int second = 0; second < 60'000; ++second) {
            add(second, second);
        }
        QCOMPARE(add(9989, 59'999), 2U);
        QCOMPARE(add(9988, 59'999), 1U);
    }
};

QTEST_GUILESS_MAIN(ForgettingTest)
#include "forgetting_test.moc"
