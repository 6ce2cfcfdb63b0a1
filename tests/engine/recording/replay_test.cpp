#include "engine/outputs/encoding_output.h"
#include "engine/recording/recording_reader.h"
#include "engine/sources/inputs.h"
#include "tests/engine/recording/json_lines.h"
#include "tests/support/engine/hand_fed_engine.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <QDir>
#include <QRegularExpression>

#include <malloc.h>

#include <cmath>
#include <future>
#include <sstream>
#include <utility>

using namespace tidemark;
using namespace tidemark::test;

namespace {

Rows withoutStatedLosses(Rows rows, const SourceStatus& status)
{
    const QRegularExpression loss(QString("updates (\\d+) to (\\d+) of %1 are lost").arg(rows.size()));
    for (const std::string& message : status.messages) {
        if (const QRegularExpressionMatch match = loss.match(message.c_str()); match.hasMatch()) {
            std::fill(rows.begin() + match.captured(1).toInt() - 1, rows.begin() + match.captured(2).toInt(), "");
        }
    }
    std::erase(rows, "");
    return rows;
}

/// The alerts that a window would get with its next snapshot.
std::vector<Alert> takeListedAlerts(Engine& engine)
{
    std::promise<SnapshotPointer> snapshot;
    std::future<SnapshotPointer> taken = snapshot.get_future();
    QObject::connect(
        &engine, &Engine::snapshotReady, &engine, [&](const SnapshotPointer& ready) { snapshot.set_value(ready); },
        static_cast<Qt::ConnectionType>(Qt::DirectConnection | Qt::SingleShotConnection));
    engine.requestSnapshot();
    taken.wait();
    engine.error(); // Once this is answered, the engine's thread has let go of the promise.
    return taken.get()->newAlerts;
}

} // namespace

class ReplayTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendRows(); }

    void init()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        m_settings = {onGpu ? BackendChoice::Cuda : BackendChoice::Cpu, Quantiles::parse("0,50,100"), {}, 500};
    }

    /// The recording starts in mid-stream. It covers a live source, a removal that turns the clock back and a new
    /// expiry.
    void replayEqualsLiveWhateverHappened()
    {
        const Script script = randomScript(900);
        RowLog live;
        Engine engine(m_settings, {&live});
        QVERIFY(play(engine, {script.begin(), script.begin() + 300}));
        engine.startRecording(m_recording, true);
        const std::uint32_t holdingAtStart = engine.totals().stationsHolding;
        live.rows.clear();
        QVERIFY(play(engine, {{"late", at(90'000), {1, 2}}, {"later", at(80'000), {3}}, {"late", at(1), {9}}}, true));
        engine.removeSource(engine.sources().back().id);
        engine.setExpiry(40s);
        QVERIFY(play(engine, {script.begin() + 300, script.end()}));
        engine.stopRecording();
        QCOMPARE(engine.recording()->updates, 602U);

        // The recording's starting state is sent as updates, but the state that it holds after the removal is not.
        std::ostringstream lines;
        StreamOutput sent(lines, {}, true, [] { return false; }, [](const std::string& /*note*/) {});
        createSource(fullSpeed({m_recording}))->run(sent);
        QCOMPARE(sent.updates(), holdingAtStart + 602U);

        RowLog replayed;
        Engine second(m_settings, {&replayed});
        second.addSource(fullSpeed({m_recording}));
        QVERIFY(second.waitUntilDone(60s));
        QCOMPARE(replayed.rows, live.rows);
        QVERIFY(second.entries() == engine.entries());
        QCOMPARE(second.stationNames(), engine.stationNames());
    }

    void seekEqualsPlayingFromTheStart_data()
    {
        QTest::addColumn<QString>("input");
        for (const char* input : {"recording", "files", "both"}) {
            QTest::newRow(input) << input;
        }
    }

    void seekEqualsPlayingFromTheStart()
    {
        QFETCH(const QString, input);
        const Script script = randomScript(input == "recording" ? 9000 : 1500, input == "recording" ? 800 : 8);
        std::vector<std::string> inputs = {m_recording};
        std::vector<Time> times(script.size());
        std::ranges::transform(script, times.begin(), &Scripted::time);
        if (input != "files") {
            record(script, 60s);
        } else {
            inputs = {m_folder.write("a.jsonl", asJsonLines(script))};
            m_settings.expiry = 60s;
        }
        if (input == "recording") {
            RecordingReader reader(m_recording);
            QVERIFY(reader.entry(reader.progress().chunks - 1)->keyframe.firstPart >= 2);
        } else { // A second input with the same stations, at the same times.
            const Script other = randomScript(700, 5);
            inputs.push_back(m_folder.write("b.jsonl", asJsonLines(other)));
            std::ranges::transform(other, std::back_inserter(times), &Scripted::time);
            std::ranges::sort(times);
        }

        RowLog log;
        Engine engine(m_settings, {&log});
        const SourceId source = engine.addSource(fullSpeed(inputs));
        QVERIFY(engine.waitUntilDone(60s));
        const Rows all = std::exchange(log.rows, {});
        const std::vector<Entry> finalIndex = engine.entries();
        QCOMPARE(all.size(), times.size());
        for (const double place : {0.97, 0.0, 0.6, 1.0, 0.35, 0.8, 1.5}) {
            const Time target = TimeSpan{times.front(), times.back()}.at(place);
            engine.seek(source, target);
            QVERIFY(engine.waitUntilDone(60s));
            QCOMPARE(std::exchange(log.rows, {}),
                     Rows(all.begin() + (std::ranges::lower_bound(times, target) - times.begin()), all.end()));
            QVERIFY(place > 1 || engine.entries() == finalIndex);
        }
    }

    /// The data's clock comes from a fast sender alone, until a fleet reports whose updates are an hour old.
    void aSeekFollowsARestartOfTheClock()
    {
        m_settings.expiry = 60s;
        HandFedEngine live(m_settings);
        live.engine.startRecording(m_recording, true);
        const Time now = live.clock.utcNow();
        live.send({{"fast", now + 50min, {9}}});
        for (int tick = 0; tick < 20; ++tick) {
            live.send({{"a", now - 1h + tick * 1s, {1}}, {"b", now - 1h + tick * 1s, {2}}});
        }
        live.engine.stopRecording();
        QCOMPARE(live.engine.recording()->updates, 41U);

        RecordingReader reader(m_recording);
        SourceSpec spec = fullSpeed({m_recording});
        spec.from = reader.entry(reader.progress().chunks - 1)->lastPosition;
        RowLog end;
        Engine second(m_settings, {&end});
        second.addSource(spec);
        QVERIFY(second.waitUntilDone(60s));
        QVERIFY(!end.rows.empty());
        QCOMPARE(end.rows, Rows(live.rows.rows.end() - std::ssize(end.rows), live.rows.rows.end()));
    }

    void aSeekListsTheEarlierAlerts_data()
    {
        QTest::addColumn<bool>("recorded");
        QTest::addColumn<QString>("rule");
        QTest::newRow("a recording") << true << "";
        QTest::newRow("a recording and its rule") << true << "p50 > 25";
        QTest::newRow("a recording and another rule") << true << "count < 9";
        QTest::newRow("a file") << false << "p50 > 25";
    }

    void aSeekListsTheEarlierAlerts()
    {
        QFETCH(const bool, recorded);
        QFETCH(const QString, rule);
        const Script script = randomScript(3000);
        m_settings.expiry = 60s;
        m_settings.prediction.rules = {"p50 > 25"};
        record(script, m_settings.expiry);
        m_settings.prediction.rules.assign(rule.isEmpty() ? 0 : 1, rule.toStdString());
        m_settings.snapshots = true;
        Engine engine(m_settings);
        const SourceId source =
            engine.addSource(fullSpeed({recorded ? m_recording : m_folder.write("a.jsonl", asJsonLines(script))}));
        QVERIFY(engine.waitUntilDone(60s));
        const std::vector<Alert> all = takeListedAlerts(engine);
        QVERIFY(all.size() > 20);
        for (const double place : {0.9, 0.2, 0.6, 1.0, 0.0}) {
            engine.seek(source, TimeSpan{script.front().time, script.back().time}.at(place));
            QVERIFY(engine.waitUntilDone(60s));
            QVERIFY2(takeListedAlerts(engine) == all, QByteArray::number(place));
        }
    }

    void replayEqualsLiveWhenABrokerCatchesUp_data()
    {
        QTest::addColumn<bool>("alone");
        QTest::newRow("alone") << true;
        QTest::newRow("beside another source") << false;
    }

    /// A group's partitions take turns, so what was read before the restart comes between new messages.
    void replayEqualsLiveWhenABrokerCatchesUp()
    {
        QFETCH(const bool, alone);
        m_settings.prediction.checks = m_settings.prediction.flags = m_settings.prediction.forecast = true;
        m_settings.prediction.horizon = 10s;
        m_settings.prediction.limits = {"range=0,48"};
        m_settings.prediction.rules = {"p50 > 25"};
        HandFedEngine live(m_settings);
        if (!alone) {
            live.engine.addSource(fullSpeed({"quiet"}), std::make_unique<HandFedSource>());
        }
        live.engine.startRecording(m_recording, true);
        const Script script = randomScript(900);
        live.send({script.begin(), script.begin() + 200}, {.catchingUp = true}, StepKind::WarmUp);
        for (auto next = script.begin() + 200; next != script.begin() + 600; next += 40) {
            live.send({next, next + 20}, {.catchingUp = true});
            live.send({next + 20, next + 40}, {.catchingUp = true}, StepKind::WarmUp);
        }
        live.send({script.begin() + 600, script.end()});
        live.engine.stopSources();
        live.engine.stopRecording();
        QCOMPARE(live.engine.recording()->updates, 500U);
        QVERIFY(!live.findings.alerts().empty());

        FindingsLog findings;
        Engine second(m_settings, {&findings});
        second.addSource(fullSpeed({m_recording}));
        QVERIFY(second.waitUntilDone(60s));
        second.stopSources();
        QCOMPARE(findings.takeLines(), live.findings.takeLines());
        QVERIFY(findings.alerts() == live.findings.alerts());
    }

    void replayGroupsAStormAsTheLiveRunDid()
    {
        m_settings.prediction.checks = true;
        m_settings.prediction.limits = {"range=0,50", "silent=off"};
        HandFedEngine live(m_settings);
        live.engine.startRecording(m_recording, true);
        int station = 0;
        for (const int burst : {3, 4, 6}) {
            for (int i = 0; i < burst; ++i) {
                live.send({{std::to_string(station++), at(0), {99}}});
            }
            live.wait(2s);
        }
        live.engine.stopRecording();
        QCOMPARE(live.engine.recording()->updates, 13U);
        QCOMPARE(live.alerted("range").size(), 13U);

        FindingsLog findings;
        Engine second(m_settings, {&findings});
        second.addSource(fullSpeed({m_recording}));
        QVERIFY(second.waitUntilDone(60s));
        second.stopSources();
        QVERIFY(findings.alerts() == live.findings.alerts());
    }

    void playOneAndLoop()
    {
        record({{"a", at(0), {1}}, {"b", at(1), {2}}, {"a", at(1), {3}}, {"b", at(2), {4}}, {"a", at(3), {5}}});
        RowLog log;
        Engine engine(m_settings, {&log});
        const SourceId source = engine.addSource(fullSpeed({m_recording}));
        QVERIFY(engine.waitUntilDone(60s));
        const Rows all = std::exchange(log.rows, {});

        engine.setPaused(source, true);
        const auto seekAndPlayOne = [&](std::uint64_t updatesSoFar) {
            engine.seek(source, at(1));
            QTRY_COMPARE_WITH_TIMEOUT(engine.totals().readingsHeld, 1U, 60'000);
            QCOMPARE(engine.totals().updates, updatesSoFar);
            engine.playOne(source);
            QTRY_COMPARE_WITH_TIMEOUT(engine.totals().updates, updatesSoFar + 1, 60'000);
        };
        seekAndPlayOne(5);
        // The source handles this seek after the single update, so the count shows that it sent no other.
        seekAndPlayOne(6);

        engine.setLoop(source, TimeSpan{at(1), at(2)});
        engine.setPaused(source, false);
        QTRY_VERIFY_WITH_TIMEOUT(engine.totals().updates > 16, 60'000);
        engine.stopSources();
        QVERIFY(engine.waitUntilDone(60s));
        QCOMPARE(log.rows.front(), all[1]);
        for (std::size_t i = 1; i < log.rows.size(); ++i) {
            QCOMPARE(log.rows[i], all[1 + (i - 1) % 3]);
        }
    }

    /// Every result that is given must be one that was recorded, in order, and every loss must be stated.
    void damageIsNeverSilent()
    {
        const Rows all = record(randomScript(2500, 200), 60s);
        const QByteArray whole = m_folder.read("run.tidemark");
        std::mt19937 random(9);
        int partial = 0;
        for (int round = 0; round < 80; ++round) {
            QByteArray damaged = whole;
            const auto anywhere = [&](qsizetype size) { return static_cast<qsizetype>(random() % size); };
            if (round % 3 == 0) {
                damaged.truncate(anywhere(whole.size()));
            }
            for (int flips = round % 3 * 3; flips > 0; --flips) {
                // Half of them hit the start of a page, where SQLite keeps its own structure.
                const qsizetype place =
                    flips % 2 == 0 ? anywhere(whole.size()) : anywhere(whole.size() / 16'384) * 16'384 + anywhere(24);
                damaged[place] = static_cast<char>(damaged[place] ^ (1 << random() % 8));
            }
            const auto [rows, status] = replay(m_folder.write("damaged.tidemark", damaged));
            QVERIFY(!rows.empty() || !status.error.empty());
            QVERIFY(rows.empty() || rows.size() + status.losses.dropped == all.size());
            const bool allStated = !rows.empty() && status.losses.skipped <= messagesOfAKind;
            QVERIFY(!allStated || rows == withoutStatedLosses(all, status));
            partial += allStated && rows.size() < all.size() ? 1 : 0;
        }
        QVERIFY2(partial > 5, QByteArray::number(partial));
    }

    void replayGoesOnFromTheKeyframeAfterDamage()
    {
        const Rows all = record(randomScript(6000, 800));
        QByteArray file = m_folder.read("run.tidemark");
        std::fill_n(file.begin() + file.size() / 5, 100'000, '\0'); // More than parity can rebuild.
        const auto [rows, status] = replay(m_folder.write("damaged.tidemark", file));
        QVERIFY(rows.size() > all.size() / 2 && rows.size() < all.size());
        QCOMPARE(rows.back(), all.back());
        QCOMPARE(status.losses.dropped, all.size() - rows.size());
        QCOMPARE(rows, withoutStatedLosses(all, status));
    }

    void recordingInProgressIsNotRead()
    {
        Engine engine(m_settings);
        engine.startRecording(m_recording, true);
        QVERIFY(replay(m_recording).second.error.ends_with("it is still being recorded; stop the recording first"));
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, engine.startRecording(m_recording, false));
    }

    void recordingInProgressIsNotReplaced()
    {
        Engine engine(m_settings);
        engine.startRecording(m_recording, true);
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, Engine(m_settings).startRecording(m_recording, true));
        QVERIFY(play(engine, randomScript(10)));
        engine.stopRecording();
        QCOMPARE(engine.recording()->updates, 10U);
        QCOMPARE(replay(m_recording).first.size(), 10U);
    }

    void deletedRecordingCountsAsLost()
    {
        Engine engine(m_settings);
        engine.startRecording(m_recording, true);
        QVERIFY(play(engine, randomScript(10)));
        QVERIFY(QFile::remove(m_recording.c_str()));
        engine.stopRecording();
        QVERIFY(engine.recording()->error.ends_with("has stopped: the file was deleted"));
        QCOMPARE(engine.recording()->lost, 10U);
    }

    void openingAndClosingLeavesNothingBehind()
    {
        record(randomScript(2000, 800));
        m_settings.snapshots = true;
        Engine engine(m_settings);
        const auto openAndClose = [&] {
            const SourceId source = engine.addSource(fullSpeed({m_recording}));
            engine.waitUntilDone(60s);
            engine.removeSource(source);
            engine.totals();
        };
        const auto heapBytes = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
        const auto openFiles = [] { return QDir("/proc/self/fd").entryList(QDir::System | QDir::AllEntries).size(); };
        openAndClose();
        const std::size_t heap = heapBytes();
        const qsizetype files = openFiles();
        for (int round = 0; round < 20; ++round) {
            openAndClose();
        }
        QCOMPARE(engine.totals().updates, 21 * 2000U);
        QVERIFY(heapBytes() < heap + (2 << 20)); // The recording has 3 MB, and a leaked feed 16 MB.
        QCOMPARE(openFiles(), files);
        if (engine.backend().onGpu) {
            QTRY_COMPARE_WITH_TIMEOUT(engine.timings(0, HUGE_VAL).samples.back().memory.ownBytes, 0U, 60'000);
        }
    }

    void timingsAddUp()
    {
        record(randomScript(3000, 300));
        const TimingRun run = RecordingReader(m_recording).timings();
        const TimingSample all = merged(run.samples);
        QCOMPARE(run.backend.onGpu, m_settings.backend == BackendChoice::Cuda);
        QCOMPARE(all.latency.count, 3000U);
        QCOMPARE(run.slowest.size(), 10U);
        QCOMPARE(run.slowest.front().latencyUs, all.latency.maxUs);
        double sumUs = 0;
        for (const LatencyBin& bin : all.bins) {
            sumUs += bin.upToUs * static_cast<double>(bin.count);
        }
        const auto [queue, upload, compute, download] = all.stageUs;
        QVERIFY(std::abs((queue + upload + compute + download) / sumUs - 0.995) < 0.006);
        QVERIFY(queue > 0 && compute > 0 && download >= 0);
        QCOMPARE(upload > 0, run.backend.onGpu);
    }

private:
    /// Returns the rows that the live run gave.
    Rows record(const Script& script, std::optional<Duration> expiry = {})
    {
        RowLog log;
        EngineSettings settings = m_settings;
        settings.expiry = expiry;
        {
            Engine engine(settings, {&log});
            engine.startRecording(m_recording, true);
            play(engine, script);
        }
        return log.rows;
    }

    std::pair<Rows, SourceStatus> replay(const std::string& path)
    {
        RowLog log;
        Engine engine(m_settings, {&log});
        engine.addSource(fullSpeed({path}));
        engine.waitUntilDone(60s);
        const SourceStatus status = engine.sources().front();
        return {log.rows, status};
    }

    EngineSettings m_settings;
    ScratchFolder m_folder;
    std::string m_recording = m_folder.path("run.tidemark");
};

QTEST_GUILESS_MAIN(ReplayTest)
#include "replay_test.moc"
