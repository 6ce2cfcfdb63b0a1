#include "engine/outputs/csv_output.h"
#include "engine/recording/recording_writer.h"
#include "tests/engine/recording/output_log.h"
#include "tests/support/engine/findings_log.h"
#include "tests/support/engine/predictors.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <algorithm>
#include <ranges>

using namespace tidemark;
using namespace tidemark::test;

namespace {

constexpr const char* oddFloats = R"(
TIDEMARK_OUTPUTS(third, odd);
struct Predictor {
    unsigned runs;
    __device__ void predict(const Fleet& fleet, Outputs& out)
    {
        out.third = fleet.value(fleet.count / 2) / 3;
        if (++runs % 4 != 0) {
            out.odd = runs % 4 == 1 ? -0.0F : runs % 4 == 2 ? 1e-42F : 3e38F * static_cast<float>(runs);
        }
    }
};)";

/// Its state takes up 80 KB of each keyframe.
constexpr const char* largeState = R"(
TIDEMARK_DOUBLE_OUTPUTS(runs);
struct Predictor {
    unsigned runs, noise[20000];
    __device__ void predict(const Fleet&, Outputs& out)
    {
        for (unsigned i = 1; runs == 0 && i < 20000; ++i) {
            noise[i] = noise[i - 1] * 1664525 + 1013904223;
        }
        out.runs = ++runs;
    }
};)";

/// How many lines at the end are the same.
std::ptrdiff_t commonEnd(const Rows& some, const Rows& others)
{
    return std::ranges::mismatch(std::views::reverse(some), std::views::reverse(others)).in1 - some.rbegin();
}

/// The rows as `run` prints them.
class PrintedRows {
public:
    PrintedRows(const ScratchFolder& folder, const Quantiles& quantiles)
        : m_file(folder.file("rows.csv")),
          m_output(m_file.open(QFile::ReadWrite | QFile::Truncate) ? m_file.handle() : -1, quantiles,
                   [](Duration /*stalled*/) { return false; })
    {
    }

    BatchObserver* observer() { return &m_output; }

    QByteArray text()
    {
        m_output.finish();
        QFile written(m_file.fileName());
        return written.open(QFile::ReadOnly) ? written.readAll() : QByteArray();
    }

private:
    QFile m_file;
    CsvOutput m_output;
};

} // namespace

class RecordedOutputsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendRows(); }

    void init()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        m_replay = {BackendChoice::Cpu, Quantiles::parse("0,50,100"), {}, 170};
        m_live = {onGpu ? BackendChoice::Cuda : BackendChoice::Cpu, m_replay.quantiles, {}, 500};
        m_live.prediction.predictor = m_folder.write("secret.cu", countingMedian(false).c_str());
    }

    void aReplayPrintsTheSame_data()
    {
        QTest::addColumn<bool>("floats");
        QTest::addColumn<QString>("every");
        QTest::newRow("doubles") << false << "1";
        QTest::newRow("every 7") << false << "7";
        QTest::newRow("floats, every 5s") << true << "5s";
    }

    void aReplayPrintsTheSame()
    {
        QFETCH(const bool, floats);
        QFETCH(const QString, every);
        if (floats) {
            m_folder.write("secret.cu", oddFloats);
        }
        m_live.prediction.every = PredictEvery::parse(every.toStdString());
        m_live.expiry = m_replay.expiry = 60s;
        Script script = randomScript(3000);
        script[2000].wide.assign(400, 1'234'567.891);
        OutputLog live;
        PrintedRows printed(m_folder, m_live.quantiles);
        record(script, m_live, m_recording, {&live, printed.observer()});
        const Rows lines = live.take();
        const QByteArray rows = printed.text();
        QVERIFY(countWithOutputs(lines) > 400);
        QVERIFY(rows.left(rows.indexOf('\n')).endsWith(floats ? "p100,third,odd" : "p100,median,runs"));
        QVERIFY(!m_folder.read("a.tidemark").contains("secret") && !m_folder.read("a.tidemark").contains("__device__"));

        const std::string again = m_folder.path("again.tidemark");
        QCOMPARE(printReplay(fullSpeed({m_recording}), again), rows);
        QCOMPARE(printReplay(fullSpeed({again})), rows);
        m_replay.quantiles = Quantiles::parse("25");
        m_replay.expiry.reset();
        QCOMPARE(replay(fullSpeed({m_recording})), lines);
    }

    void aSeekShowsThemAndRulesFireOnce()
    {
        const Script script = randomScript(3000);
        m_live.prediction.rules = {"median > 25"};
        OutputLog live;
        FindingsLog liveAlerts;
        record(script, m_live, m_recording, {&live, &liveAlerts});
        const Rows lines = live.take();
        QVERIFY(liveAlerts.alerts().size() > 5);

        for (const bool hasRule : {false, true}) {
            m_replay.prediction.rules.assign(hasRule ? 1 : 0, "median > 25");
            m_replay.recordedOutputs = {"median"};
            OutputLog log;
            FindingsLog alerts;
            Engine engine(m_replay, {&log, &alerts});
            const SourceId source = engine.addSource(fullSpeed({m_recording}));
            QVERIFY(engine.waitUntilDone(60s));
            QCOMPARE(log.take(), lines);
            QVERIFY(alerts.alerts() == liveAlerts.alerts());
            for (const std::size_t update : {2700, 300, 1500}) {
                engine.seek(source, script[update].time);
                QVERIFY(engine.waitUntilDone(60s));
                QCOMPARE(log.take(), linesFrom(script[update].time, script, lines));
            }
        }
    }

    void aNewRuleCanBeOnThem()
    {
        record(randomScript(20), m_live, m_recording);
        m_replay.prediction.rules = {"runs > 11"};
        QVERIFY_THROWS_EXCEPTION(std::invalid_argument, Engine{m_replay});
        m_replay.recordedOutputs = {"median", "runs"};
        FindingsLog log;
        Engine engine(m_replay, {&log});
        engine.addSource(fullSpeed({m_recording}));
        QVERIFY(engine.waitUntilDone(60s));
        QCOMPARE(log.alerts().size(), 1U);
        QCOMPARE(log.alerts().front().message, "runs > 11: runs is 12");
        QCOMPARE(engine.predictor().recordedOutputs, m_replay.recordedOutputs);
    }

    void thePredictorComesChangesAndGoes()
    {
        const Script script = randomScript(400);
        const PredictionSettings with = std::exchange(m_live.prediction, {});
        OutputLog live;
        Engine engine(m_live, {&live});
        engine.startRecording(m_recording, true);
        QVERIFY(play(engine, {script.begin(), script.begin() + 100}));
        engine.setPrediction(with);
        QTRY_COMPARE_WITH_TIMEOUT(engine.predictor().outputs, (Rows{"median", "runs"}), 60'000);
        QVERIFY(play(engine, {script.begin() + 100, script.begin() + 200}));
        m_folder.write("secret.cu", QByteArray(countingMedian(false).c_str()).replace("(median,", "(middle,"));
        QTRY_COMPARE_WITH_TIMEOUT(engine.predictor().outputs, (Rows{"middle", "runs"}), 60'000);
        QVERIFY(play(engine, {script.begin() + 200, script.begin() + 300}));
        engine.setPrediction({});
        QVERIFY(play(engine, {script.begin() + 300, script.end()}));
        engine.stopRecording();
        QCOMPARE(engine.recording()->updates, 400U);
        const Rows lines = live.take();
        QCOMPARE(countWithOutputs(lines), 200U);

        QCOMPARE(replay(fullSpeed({m_recording})), lines);
        SourceSpec late = fullSpeed({m_recording});
        late.from = script[250].time;
        QCOMPARE(replay(late), linesFrom(script[250].time, script, lines));
        // The header has the first predictor's outputs, and later ones are matched to them by name.
        const QByteArrayList rows = printReplay(fullSpeed({m_recording})).split('\n');
        QVERIFY(rows[0].endsWith("p100,median,runs"));
        QVERIFY(rows[100].endsWith(",,") && rows[200].endsWith(",100") && rows[300].endsWith(",,100"));
        QVERIFY(printReplay(late).startsWith(rows[0] + '\n'));
    }

    void theyAreLeftOutOfAnotherFleet()
    {
        m_live.expiry = 60s;
        m_live.prediction.rules = m_replay.prediction.rules = {"runs > 11"};
        m_replay.recordedOutputs = {"runs"};
        record(randomScript(300), m_live, m_recording);
        const std::string other = m_folder.write("b.csv", "time,station,value\n2024-01-01T00:00:00Z,x,1\n");
        for (const Rows& inputs : {Rows{m_recording + "?window=3"}, Rows{m_recording, other}}) {
            QCOMPARE(countWithOutputs(replay(fullSpeed(inputs))), 0U);
            QVERIFY2(m_notes.contains("left out, because other inputs"), m_notes);
        }
        m_replay.expiry = 61s;
        QCOMPARE(countWithOutputs(replay(fullSpeed({m_recording}))), 300U);
        m_replay.expiry = 59s;
        QCOMPARE(countWithOutputs(replay(fullSpeed({m_recording}))), 0U);
        QVERIFY2(m_notes.contains("the expiry is shorter"), m_notes);
        QCOMPARE(m_alerts, 1U); // The rule has no subject, so its recorded alert stands.
    }

    void theyComeBackWithASeekAfterAnotherSource()
    {
        record(randomScript(300), m_live, m_recording);
        OutputLog log;
        Engine engine(m_replay, {&log});
        QVERIFY(play(engine, {{"other", at(0), {1}}}));
        const SourceId source = engine.addSource(fullSpeed({m_recording}));
        QVERIFY(engine.waitUntilDone(60s));
        QCOMPARE(countWithOutputs(log.take()), 0U);
        engine.removeSource(engine.sources().front().id);
        QVERIFY(engine.predictor().outputs.empty());
        engine.seek(source, at(0));
        QVERIFY(engine.waitUntilDone(60s));
        QCOMPARE(countWithOutputs(log.take()), 300U);
    }

    void theyEndAtAnUpdateThatIsRefused()
    {
        record({{"a", at(0), {1}}, {"b", at(1), {2}}, {"c", at(2), std::vector<float>(100'000, 3)}, {"a", at(3), {4}}},
               m_live, m_recording);
        m_replay.memoryBytes = (std::size_t{192} << 20) + 20'000;
        QCOMPARE(replay(fullSpeed({m_recording})), (Rows{"a median=1 runs=1", "b median=2 runs=2", "a"}));
    }

    void anOwnPredictorTakesTheirPlace()
    {
        record({{"a", at(0), {1}}, {"b", at(1), {2}}}, m_live, m_recording);
        m_replay = m_live;
        m_folder.write("secret.cu", QByteArray(countingMedian(false).c_str()).replace("(median,", "(middle,"));
        QCOMPARE(replay(fullSpeed({m_recording})), (Rows{"a middle=1 runs=1", "b middle=2 runs=2"}));
        QVERIFY2(m_notes.contains("your own predictor"), m_notes);
    }

    void namesFromAFileAreChecked()
    {
        for (const Rows& names : {Rows{"p50"}, Rows{"x", "X"}, Rows{"\x1b[2J"}, Rows{"=a\nb"}, Rows(33, "x")}) {
            Chunk chunk;
            chunk.addName("a");
            chunk.steps.push_back({.time = at(1), .position = at(1), .hasOutputs = true});
            chunk.outputNames = names;
            chunk.outputs.assign(names.size(), 1);
            RecordingWriter writer(m_recording, true, {});
            writer.addChunk(chunk, {});
            writer.close();
            QCOMPARE(replay(fullSpeed({m_recording})), Rows{"a"});
            QVERIFY2(m_notes.contains("unfit for columns"), m_notes);
        }
    }

    /// The predictor is run anew too, from the state in the keyframe after the damage, unless that has been hit.
    void damageCostsOnlyItsPart()
    {
        OutputLog live;
        record(randomScript(20'000, 40), m_live, m_recording, {&live});
        const Rows lines = live.take();
        QByteArray file = m_folder.read("a.tidemark");
        std::fill_n(file.begin() + file.size() / 2, 70'000, 0);
        m_folder.write("a.tidemark", file);
        for (const EngineSettings& settings : {EngineSettings(m_replay), m_live}) {
            m_replay = settings;
            const Rows left = replay(fullSpeed({m_recording}));
            QVERIFY(left.size() < lines.size() && left.size() > lines.size() / 2);
            const std::ptrdiff_t afterGap = left.end() - std::ranges::mismatch(left, lines).in1;
            const bool startsAgain = !settings.prediction.predictor.empty() && m_notes.contains("had learnt is lost");
            QVERIFY(afterGap > 0);
            QVERIFY(commonEnd(left, lines) >= (startsAgain ? afterGap / 2 : afterGap));
        }
    }

    void aDamagedStateIsTakenFromTheNextKeyframe()
    {
        m_folder.write("secret.cu", largeState);
        OutputLog live;
        record(randomScript(40'000, 40), m_live, m_recording, {&live});
        const Rows lines = live.take();
        QByteArray file = m_folder.read("a.tidemark");
        const qsizetype state = file.indexOf("predictor: version", file.size() / 4);
        QVERIFY(state > 0);
        std::fill_n(file.begin() + state - 40'000, 80'000, 0);
        m_folder.write("a.tidemark", file);
        m_replay = m_live;
        const Rows left = replay(fullSpeed({m_recording}));
        QVERIFY2(m_notes.contains("had learnt is lost"), m_notes);
        const auto gap = std::ranges::mismatch(left, lines).in1;
        QVERIFY(gap != left.end() && gap->ends_with(" runs=1"));
        QVERIFY(commonEnd(left, lines) > (left.end() - gap) / 2);
    }

private:
    void playThrough(const SourceSpec& spec, BatchObserver* observer, const std::string& recording)
    {
        FindingsLog findings;
        Engine engine(m_replay, {observer, &findings});
        if (!recording.empty()) {
            engine.startRecording(recording, true);
        }
        engine.addSource(spec);
        engine.waitUntilDone(60s);
        engine.stopSources();
        m_notes = fmt::format("{}", fmt::join(engine.sources().front().messages, "\n")).c_str();
        m_alerts = findings.alerts().size();
    }

    Rows replay(const SourceSpec& spec)
    {
        OutputLog log;
        playThrough(spec, &log, {});
        return log.take();
    }

    QByteArray printReplay(const SourceSpec& spec, const std::string& recording = {})
    {
        PrintedRows printed(m_folder, m_replay.quantiles);
        playThrough(spec, printed.observer(), recording);
        return printed.text();
    }

    ScratchFolder m_folder;
    std::string m_recording = m_folder.path("a.tidemark");
    EngineSettings m_live;
    EngineSettings m_replay;
    /// These two are of the last replay.
    QByteArray m_notes;
    std::size_t m_alerts = 0;
};

QTEST_GUILESS_MAIN(RecordedOutputsTest)
#include "recorded_outputs_test.moc"
