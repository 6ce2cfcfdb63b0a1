#include "engine/pipeline/durable_index.h"
#include "tests/support/emulated/emulated_gpu.h"
#include "tests/support/engine/channel_runs.h"
#include "tests/support/engine/overlapped_run.h"
#include "tests/support/engine/predictors.h"
#include "tests/support/engine/scenario.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <tidemark/index.h>

using namespace tidemark;
using namespace tidemark::test;

/// Troubles that only an emulated card has on request.
class CardTroubleTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        m_scenarios = everyPath(m_folder);
        openBackend(BackendChoice::Cuda, {.resident = true}); // The warm-up's launches come only once.
    }

    void init() { emulated::reset(); }

    void anUnusableCardIsExplained_data()
    {
        QTest::addColumn<QString>("troubles");
        QTest::addColumn<int>("device");
        QTest::addColumn<QString>("cause");
        QTest::addColumn<QString>("remedy");
        QTest::newRow("no driver") << "driver=0" << 0 << "no NVIDIA driver" << "580 or later";
        QTest::newRow("old driver") << "driver=12040" << 0 << "supports CUDA 12.4" << "580 or later";
        QTest::newRow("no card") << "cards=0" << 0 << "no NVIDIA GPU" << "CUDA_VISIBLE_DEVICES";
        QTest::newRow("old card") << "capability=61" << 0 << "compute capability 6.1" << "--device";
        QTest::newRow("busy card") << "busy=1" << 0 << "is busy" << "nvidia-smi";
        QTest::newRow("no such card") << "cards=2" << 2 << "1 is Emulated GPU 1" << "--device";
        QTest::newRow("full card") << "cards=4,memory=1" << 3 << "out of memory" << "nvidia-smi";
        QTest::newRow("dead card") << "cards=4,dies=1" << 3 << "illegal memory access" << "nvidia-smi";
    }

    void anUnusableCardIsExplained()
    {
        QFETCH(const QString, troubles);
        QFETCH(const int, device);
        QFETCH(const QString, cause);
        QFETCH(const QString, remedy);
        emulated::reset(troubles.toStdString());
        const BackendInfo info = openBackend(BackendChoice::Auto, {.device = device})->info();
        QVERIFY(!info.onGpu);
        QVERIFY2(QString::fromStdString(info.reason).contains(cause), info.reason.c_str());
        try {
            openBackend(BackendChoice::Cuda, {.device = device});
            QFAIL("it opened");
        } catch (const GpuError& error) {
            QVERIFY2(QString(error.what()).contains(cause) && QString(error.what()).contains(remedy), error.what());
        }
    }

    void anotherCardCanBePicked()
    {
        emulated::reset("cards=2,busy=1");
        QCOMPARE(openBackend(BackendChoice::Auto, {.device = 1})->info().device, "Emulated GPU 1");
    }

    void theLibraryAvoidsACardThatWorkedEarlier()
    {
        QVERIFY(Index().onGpu());
        for (const char* const trouble : {"dies=1", "memory=0"}) {
            emulated::reset(trouble);
            QVERIFY2(!Index().onGpu(), trouble);
        }
    }

    void aHangThatShowsAsTheIndexGoesIsAFaultToo()
    {
        emulated::reset("hangs=1");
        const EngineSettings settings;
        const Channels empty(settings, systemClock());
        DurableIndex index(BackendChoice::Cuda, {.gpuTimeout = 1ms}, empty, [](bool) {});
        index.load(Quantiles::standard());
        QVERIFY(index.status().info.onGpu);
        emulated::launch([] {});
        index.load(Quantiles::standard());
        QVERIFY(!index.status().info.onGpu);
        QCOMPARE(emulated::counts().blockedCalls, 0U);
    }

    void aHangInAPassOfChannelsTimesOut()
    {
        const std::unique_ptr<Backend> backend = openBackend(BackendChoice::Cuda, {.gpuTimeout = 1ms});
        const std::vector<float> readings(100'000);
        const UpdateHeader update{0, 0, 100'000};
        Results results;
        const auto applyThrice = [&] {
            const std::unique_ptr<ChannelIndex> index = backend->createChannelIndex(Quantiles::standard());
            for (const ChannelId channel : {0, 1, 0}) {
                index->apply(std::array{ChannelWork{channel, {{&update, 1}, readings}, &results}});
            }
            index->finish();
        };
        emulated::reset();
        applyThrice();
        for (std::size_t launch = emulated::counts().launches; launch > 0; --launch) {
            emulated::reset("hangs=" + std::to_string(launch));
            QVERIFY_THROWS_EXCEPTION(GpuError, applyThrice());
            QCOMPARE(emulated::counts().blockedCalls, 0U);
        }
    }

    /// The engine uses that call to wait for the thread that admits the next batch to the fleet.
    void aPredictorsSecondTryIsAnnouncedBeforeTheRebuild()
    {
        const EngineSettings settings;
        const Channels channels(settings, systemClock());
        Fleet& fleet = channels.first().fleet;
        DurableIndex index(BackendChoice::Cuda, {}, channels, [&fleet](bool stillOnGpu) {
            QVERIFY(stillOnGpu);
            fleet = Fleet({{"a"}, {{ReadingBuffer(std::vector{1.0F, 2.0F}), {at(0), at(0)}}}, at(0)});
        });
        int tries = 0;
        const auto heldAtSecondTry = [&tries](IndexSet& indexes) {
            if (++tries == 1) {
                throw PredictorNeedsAnotherTry();
            }
            return indexes.first().size();
        };
        QCOMPARE(index.use(heldAtSecondTry), 2U);
        QVERIFY(index.status().faults.empty());
    }

    /// The fleet has not yet kept the batches that the index has applied, and the next ones are being admitted.
    void aFaultAmongBatchesInFlightLosesNothing()
    {
        Script script = randomScript(OverlappedRun::mostUpdates);
        for (std::size_t i = 0; i < script.size(); i += 100) {
            script[i].station = "once " + std::to_string(i);
        }
        RowLog expected;
        Engine plain({.backend = BackendChoice::Cpu, .expiry = 2h, .batchLimit = 1}, {&expected});
        QVERIFY(play(plain, script));

        const EngineSettings settings{.backend = BackendChoice::Cuda, .expiry = 2h};
        QVERIFY(OverlappedRun(settings).play({script}));
        const std::size_t launches = emulated::counts().launches;
        for (const std::size_t launch : {launches * 2 / 5, launches * 3 / 5, launches * 4 / 5}) {
            emulated::reset(fmt::format("dies={}", launch));
            OverlappedRun run(settings);
            QVERIFY(run.play({script}, [launch] { return emulated::counts().launches >= launch; }));
            QVERIFY(!run.engine.backendStatus().info.onGpu);
            QCOMPARE(run.rows.rows, expected.rows);
            QVERIFY(run.engine.entries() == plain.entries());
        }
    }

    void everyChannelOutlivesAFault()
    {
        const ScratchFolder folder;
        const Script script = channelScript(600, true);
        EngineSettings settings{.backend = BackendChoice::Cuda, .expiry = 60s, .batchLimit = 40};
        settings.prediction.predictor = folder.write("p.cu", QByteArray::fromStdString(countingMedian(false)));
        settings.prediction.predictOn = "wind in each group";
        ChannelLog expected;
        { // It must be gone before a reset frees its memory.
            Engine sound(settings, {&expected});
            QVERIFY(play(sound, script));
        }
        const std::size_t launches = emulated::counts().launches;
        for (const std::size_t launch : {launches / 3, launches / 3 + 3, launches / 3 + 7}) {
            emulated::reset(fmt::format("dies={}", launch));
            ChannelLog log;
            Engine engine(settings, {&log});
            QVERIFY(play(engine, script));
            QVERIFY(!engine.backendStatus().info.onGpu);
            QCOMPARE(log.inOrder, expected.inOrder);
        }
    }

    void anyKernelMayDieOrHang_data()
    {
        QTest::addColumn<std::size_t>("which");
        QTest::addColumn<QString>("trouble");
        for (std::size_t i = 0; i < m_scenarios.size(); ++i) {
            QTest::addRow("%s dies", m_scenarios[i].name().c_str()) << i << "dies";
            QTest::addRow("%s hangs", m_scenarios[i].name().c_str()) << i << "hangs";
        }
    }

    void anyKernelMayDieOrHang()
    {
        QFETCH(const std::size_t, which);
        QFETCH(const QString, trouble);
        Scenario scenario = m_scenarios[which];
        // Only a resident kernel is ever found running on a sound emulated card.
        scenario.settings().tuning.gpuTimeout = scenario.settings().tuning.resident ? 300ms : 1ms;
        QCOMPARE(scenario.play().mistake, "");
        const std::size_t launches = std::min<std::size_t>(emulated::counts().launches, 16);
        // Each run compiles its predictor twice, and injection_test already lets each of its calls fail.
        const std::size_t stride = trouble == "dies" && !scenario.settings().prediction.predictor.empty() ? 5 : 1;
        std::size_t reached = 0; // How many launches a run has can depend on timing.
        std::size_t takeovers = 0;
        for (std::size_t launch = 1; launch <= launches; launch += stride) {
            emulated::reset(fmt::format("{}={}", trouble.toStdString(), launch));
            const Scenario::Outcome outcome = scenario.play({}, m_folder.path("run.tidemark"));
            QVERIFY2(outcome.mistake.isEmpty(), qPrintable(QString("launch %1: ").arg(launch) + outcome.mistake));
            QVERIFY2(emulated::counts().blockedCalls == 0, qPrintable(QString::number(launch)));
            reached += emulated::counts().launches >= launch ? 1 : 0;
            if (!outcome.backend.info.onGpu) {
                QCOMPARE(outcome.backend.faults.size(), 1U);
                QVERIFY(QString::fromStdString(outcome.backend.faults[0])
                            .contains(trouble == "dies" ? "illegal" : "has not returned"));
                ++takeovers;
            }
        }
        QVERIFY(takeovers > reached / 2);
    }

    void aCapMeansSmallerBatchesAndThenTheCpu_data()
    {
        QTest::addColumn<QString>("troubles");
        QTest::addColumn<std::size_t>("mebibytes");
        QTest::addColumn<bool>("staysOnGpu");
        QTest::newRow("smaller batches") << "" << std::size_t{24} << true;
        QTest::newRow("the CPU") << "" << std::size_t{8} << false;
        QTest::newRow("a small card") << "memory=40" << std::size_t{1000} << true;
    }

    void aCapMeansSmallerBatchesAndThenTheCpu()
    {
        QFETCH(const QString, troubles);
        QFETCH(const std::size_t, mebibytes);
        QFETCH(const bool, staysOnGpu);
        Scenario scenario("cap", randomScript(120, 20'000), {BackendChoice::Cuda});
        scenario.settings().tuning.gpuBytes = mebibytes << 20;
        emulated::reset(troubles.toStdString());
        const Scenario::Outcome outcome = scenario.play();
        QCOMPARE(outcome.mistake, "");
        QVERIFY(emulated::counts().mostDeviceBytes <= mebibytes << 20);
        QVERIFY(!outcome.backend.faults.empty());
        QVERIFY(outcome.backend.faults.front().starts_with("The GPU goes on with batches of at most"));
        QVERIFY2(outcome.backend.info.onGpu == staysOnGpu, outcome.backend.faults.back().c_str());
        QCOMPARE(emulated::counts().deviceBytes, 0U);
    }

private:
    ScratchFolder m_folder;
    std::vector<Scenario> m_scenarios;
};

QTEST_GUILESS_MAIN(CardTroubleTest)
#include "card_trouble_test.moc"
