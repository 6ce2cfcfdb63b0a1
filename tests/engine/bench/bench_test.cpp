#include "engine/bench/bench_suite.h"
#include "engine/bench/channels/channel_method.h"
#include "engine/bench/counting_oracle.h"
#include "engine/bench/whole_job/ready_frames.h"
#include "engine/bench/whole_job/result_log.h"
#include "engine/formats/wire/frame.h"
#include "tests/support/manual_clock.h"
#include "tests/support/test_setup.h"

#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <utility>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

/// Gives the right answers, and defers 100 microseconds of work for each batch until finish() is called.
class DeferringMethod final : public Method {
public:
    DeferringMethod(std::unique_ptr<Method> method, ManualClock& clock) : m_method(std::move(method)), m_clock(clock) {}

    void apply(const Batch& batch, Results& results) override
    {
        m_method->apply(batch, results);
        m_deferred += 100us;
    }

    void finish() override { m_clock.advance(std::exchange(m_deferred, 0us)); }

private:
    std::unique_ptr<Method> m_method;
    ManualClock& m_clock;
    std::chrono::microseconds m_deferred{};
};

/// Gives the right answers, and as its one output the number of the update, counted from 0.
class CountingMethod final : public Method {
public:
    explicit CountingMethod(std::unique_ptr<Method> method) : m_method(std::move(method)) {}

    void apply(const Batch& batch, Results& results) override
    {
        m_method->apply(batch, results);
        m_outputs.resize(batch.updates.size());
        std::ranges::generate(m_outputs, [this] { return m_count++; });
    }

    std::size_t outputWidth() const override { return 1; }
    void takeOutputs(std::vector<double>& outputs) override { outputs.swap(m_outputs); }

private:
    std::unique_ptr<Method> m_method;
    std::vector<double> m_outputs;
    double m_count = 0;
};

enum class Spoilt { Nothing, Count, Quantile, Output, OutputsLastDigit };

/// Shows a log what an engine would if two senders took turns of unequal length, and spoils its first row if asked.
ResultLog::Verdict verdictOnTwoSenders(std::size_t batches, Spoilt spoilt)
{
    constexpr std::size_t batchSize = 1000;
    const auto backend = openBackend(BackendChoice::Cpu);
    const Workload workload = makeWorkload(*backend, {"", "", 2, 1, 9});
    const Quantiles quantiles = Quantiles::parse("5,50");
    const auto index = backend->createIndex(quantiles);
    const std::vector<std::string> columns = {"median"};
    const std::vector<Step> steps(batchSize);
    const Fleet fleet;
    ResultLog log(workload, quantiles);
    std::array<std::size_t, 2> sent = {};
    for (std::size_t batch = 0; batch < batches; ++batch) {
        std::vector<UpdateHeader> updates;
        std::vector<float> readings;
        for (std::size_t i = 0; i < batchSize; ++i) {
            const StationId id = i % 3 == 2 ? 1 : 0; // The engine's station 0 is the workload's station 1.
            const UpdateHeader& update =
                workload.cycle[(2 * sent.at(id)++ + workload.cycle.size() - 1 - id) % workload.cycle.size()];
            updates.push_back({id, static_cast<std::uint32_t>(readings.size()), update.count});
            std::ranges::copy(workload.batch({}).readingsOf(update).as<float>(), std::back_inserter(readings));
        }
        Results results;
        index->apply({updates, readings}, results);
        std::vector<double> outputs(batchSize);
        for (std::size_t i = 0; i < batchSize; ++i) {
            outputs[i] = results.quantiles(i).value(1);
        }
        const Spoilt now = batch == 0 ? spoilt : Spoilt::Nothing;
        results.counts[0] += now == Spoilt::Count ? 1 : 0;
        results.values.resize<float>(results.values.size())[0] += now == Spoilt::Quantile ? 1 : 0;
        outputs[0] = now == Spoilt::OutputsLastDigit ? std::nextafter(outputs[0], 0.0) : outputs[0];
        outputs.back() += spoilt == Spoilt::Output && batch + 1 == batches ? 1 : 0;
        log.applied({.steps = steps,
                     .batch = {updates, readings},
                     .results = results,
                     .started = {},
                     .answered = {},
                     .fleet = fleet,
                     .findings = {columns, 1, outputs, {}, {}}});
    }
    return log.check({"1", "0"});
}

BenchRow rowOf(bool onGpu, std::size_t batchSize, double updatesPerSecond)
{
    return {{}, 0, {}, batchSize, {updatesPerSecond, 1e6 / updatesPerSecond}, onGpu, true};
}

template <class Number>
Workload extremes(const Backend& backend)
{
    using Limits = std::numeric_limits<Number>;
    const std::vector<Number> odd = {
        Limits::lowest(), -1, -Limits::denorm_min(), 0, Limits::denorm_min(), Limits::max(), -1 - Limits::epsilon()};
    std::size_t next = 0;
    return makeWorkload<Number>(backend, {}, {{0, 0, 3}, {1, 0, 2}, {0, 0, 1}, {1, 0, 7}, {0, 0, 4}},
                                [&](std::size_t, std::span<Number> into) {
                                    std::ranges::generate(into, [&] { return odd[next++ % odd.size()]; });
                                });
}

} // namespace

class BenchTest : public QObject {
    Q_OBJECT

private slots:
    void countingOracleAgreesWithThePlainOne_data()
    {
        QTest::addColumn<Workload>("workload");
        const auto backend = openBackend(BackendChoice::Cpu);
        for (WorkloadShape shape : namedWorkloads()) {
            shape.stations = 7;
            shape.rounds = 10;
            shape.longest = std::min(shape.longest, 300U);
            shape.shortest = std::min(shape.shortest, 300U);
            const Workload narrow = makeWorkload(*backend, shape);
            QTest::newRow(shape.name) << narrow;
            QTest::addRow("%s, wide", shape.name) << withEveryDigit(*backend, narrow);
        }
        QTest::newRow("extremes") << extremes<float>(*backend);
        QTest::newRow("extremes, wide") << extremes<double>(*backend);
    }

    void countingOracleAgreesWithThePlainOne()
    {
        QFETCH(const Workload, workload);
        const Quantiles levels = Quantiles::standard();
        const Results expected = expectedResults(workload, levels);
        QCOMPARE(expected.values.isWide(), workload.readings.isWide());
        std::map<StationId, std::vector<double>> stations;
        for (const UpdateHeader& update : workload.cycle) {
            stations[update.station] = workload.batch({}).readingsOf(update).values();
        }
        for (std::size_t i = 0; i < workload.cycle.size(); ++i) {
            stations[workload.cycle[i].station] = workload.batch({}).readingsOf(workload.cycle[i]).values();
            std::vector<double> held;
            for (const auto& [station, readings] : stations) {
                held.insert(held.end(), readings.begin(), readings.end());
            }
            std::ranges::sort(held);
            for (std::size_t q = 0; q < levels.size(); ++q) {
                QVERIFY(expected.quantiles(i).value(q) == held.at(levels.rank(q, expected.counts[i])));
            }
        }
    }

    void theWideReadingsNeedFloat64AndKeepTrueTies()
    {
        const auto backend = openBackend(BackendChoice::Cpu);
        Workload narrow = makeWorkload(*backend, {}, {{0, 0, 100}},
                                       [](std::size_t, std::span<float> into) { std::ranges::fill(into, 50); });
        for (const bool trueTies : {false, true}) {
            narrow.trueTies = trueTies;
            const std::vector<double> wide = withEveryDigit(*backend, narrow).readings.values();
            QVERIFY(std::ranges::none_of(wide, fitsFloat));
            QVERIFY(std::ranges::all_of(wide, [](double reading) { return reading > 50 && reading < 50.00001; }));
            QCOMPARE(std::set(wide.begin(), wide.end()).size(), trueTies ? 1U : 100U);
        }
    }

    void countingOracleTakesWidelySpreadAnswers()
    {
        constexpr std::uint32_t updates = 150'000;
        const auto readingOf = [](std::size_t update) {
            return std::bit_cast<float>(static_cast<std::uint32_t>(update * 14'009));
        };
        const Workload workload =
            makeWorkload(*openBackend(BackendChoice::Cpu), {}, std::vector<UpdateHeader>(updates, {0, 0, 1}),
                         [&](std::size_t update, std::span<float> into) { into[0] = readingOf(update); });
        QVERIFY(std::ranges::equal(expectedResults(workload, Quantiles::parse("50")).values.view().bytes(),
                                   workload.readings.bytes()));
    }

    void caveatsWarnOfMisleadingFigures()
    {
        const auto backend = openBackend(BackendChoice::Cpu);
        std::vector<BenchRow> rows = {{{}, 0, "slow", 1, {.checked = 25}}, {{}, 0, "fast", 1, {.checked = 100}}};
        const std::vector<std::string> partial = caveatsOf(makeUniformWorkload(*backend, 10, 9, 100), rows);
        QCOMPARE(partial.size(), 1U);
        QVERIFY(partial[0].ends_with(": slow (25%)."));
        const std::vector<std::string> once = caveatsOf(makeUniformWorkload(*backend, 20, 9, 20), rows);
        QCOMPARE(once.size(), 1U);
        QVERIFY(once[0].starts_with("100% of the updates repeat"));
    }

    void wrongAnswersAreCounted()
    {
        const auto backend = openBackend(BackendChoice::Cpu);
        const Workload workload = makeUniformWorkload(*backend, 7, 300, 100);
        Results expected = expectedResults(workload, Quantiles::standard());
        expected.values.resize<float>(expected.values.size())[500] += 1;
        const Measurement measured =
            measure(*createIndexMethod(*backend, workload, Quantiles::standard()), workload, expected, 100, 1ms);
        QVERIFY(measured.checked >= 200);
        QCOMPARE(measured.wrong, measured.checked / 100);
    }

    void aWrongLastBitIsCounted()
    {
        const auto backend = openBackend(BackendChoice::Cpu);
        const Workload workload = withEveryDigit(*backend, makeUniformWorkload(*backend, 7, 300, 100));
        Results expected = expectedResults(workload, Quantiles::standard());
        double& answer = expected.values.resize<double>(expected.values.size()).back();
        answer = std::nextafter(answer, 0.0);
        const Measurement measured =
            measure(*createIndexMethod(*backend, workload, Quantiles::standard()), workload, expected, 100, 1ms);
        QVERIFY(measured.checked >= 200);
        QCOMPARE(measured.wrong, measured.checked / 100);
    }

    void wrongAnswersAreCountedUnderLoad()
    {
        const auto backend = openBackend(BackendChoice::Cpu);
        const Workload workload = makeUniformWorkload(*backend, 7, 300, 100);
        Results expected = expectedResults(workload, Quantiles::standard());
        expected.counts[0] += 1;
        const auto method = createIndexMethod(*backend, workload, Quantiles::standard());
        const Measurement measured = Player(*method, workload, expected).playAtRate(1e5, 30, 5ms);
        QCOMPARE(measured.wrong, (measured.checked + 99) / 100);
        QVERIFY(measured.checked > 0 && measured.checked <= 501);
    }

    void wrongOutputsAreCounted()
    {
        const auto backend = openBackend(BackendChoice::Cpu);
        const Workload workload = makeUniformWorkload(*backend, 7, 30, 100);
        const Results expected = expectedResults(workload, Quantiles::standard());
        CountingMethod method(createIndexMethod(*backend, workload, Quantiles::standard()));
        const auto check = [](std::uint64_t update, std::span<const double> outputs) {
            return update < 40 ? std::optional(outputs[0] == static_cast<double>(update) && update != 35)
                               : std::nullopt;
        };
        const Measurement measured = measure(method, workload, expected, 30, 1ms, 5, check);
        QCOMPARE(measured.outputsChecked, 40U);
        QCOMPARE(measured.wrong, 1U);
    }

    void readyFramesGoOnThroughTheCycles()
    {
        const Workload workload = makeWorkload(*openBackend(BackendChoice::Cpu), {"", "", 3, 1, 9, {}, 2});
        ReadyFrames frames(workload, 0, 2, Time(1s));
        QCOMPARE(frames.inStart(), 2U);
        QCOMPARE(frames.inCycle(), 4U);
        std::string expected;
        for (const std::size_t number : {0, 2, 3, 5, 6, 8, 9, 11, 12}) {
            const UpdateHeader& update = workload.cycle[(number + 3) % 6];
            appendFrame(expected, std::to_string(update.station), Time(1s + number * 2929ns),
                        workload.batch({}).readingsOf(update));
        }
        std::string taken(frames.take(5, 0));
        QCOMPARE(frames.taken(), 1U);
        taken += frames.take(100, 10'000);
        QCOMPARE(frames.taken(), 6U);
        taken += frames.take(3, 10'000);
        QCOMPARE(taken, expected);
    }

    void theLogFindsEachKindOfWrongRow()
    {
        const ResultLog::Verdict right = verdictOnTwoSenders(5, Spoilt::Nothing);
        QCOMPARE(right.checked, 5000U);
        QCOMPARE(right.outputsChecked, 5000U);
        QCOMPARE(right.wrong, 0U);
        for (const Spoilt spoilt : {Spoilt::Count, Spoilt::Quantile, Spoilt::OutputsLastDigit}) {
            QCOMPARE(verdictOnTwoSenders(5, spoilt).wrong, 1U);
        }
    }

    void theLogSamplesALongRunButSeesEveryOutput()
    {
        // The last row lies between two stretches.
        const ResultLog::Verdict verdict = verdictOnTwoSenders(80, Spoilt::Output);
        QCOMPARE(verdict.checked, 10 * 4096U);
        QCOMPARE(verdict.outputsChecked, 80'000U);
        QCOMPARE(verdict.wrong, 1U);
    }

    void theWholeJobLosesNothing_data() { addBackendRows(); }

    void theWholeJobLosesNothing()
    {
        QFETCH(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        const BackendChoice choice = onGpu ? BackendChoice::Cuda : BackendChoice::Cpu;
        const Workload narrow = makeUniformWorkload(*openBackend(BackendChoice::Cpu), 20, 1024, 200);
        for (const Workload& workload : {narrow, withEveryDigit(*openBackend(BackendChoice::Cpu), narrow)}) {
            const auto [measured, job] = measureWholeJob(workload, Quantiles::parse("99"), choice, {}, 2ms);
            QCOMPARE(job.producers, 8U);
            QCOMPARE(job.lost, 0U);
            QCOMPARE(measured.wrong, 0U);
            QVERIFY(measured.checked > 20 && measured.checked <= job.sent);
            QCOMPARE(job.whyNoPredictor, "");
            QCOMPARE(measured.outputsChecked, job.sent);
            QVERIFY(measured.p50Us > 0 && job.pacedRate < measured.updatesPerSecond);
        }
    }

    void theWholeJobAnswersInEveryChannel_data() { addBackendRows(); }

    void theWholeJobAnswersInEveryChannel()
    {
        QFETCH(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        const Workload series = bySeries(makeUniformWorkload(*openBackend(BackendChoice::Cpu), 40, 100, 640));
        const auto [measured, job] =
            measureWholeJob(series, Quantiles::parse("99"), onGpu ? BackendChoice::Cuda : BackendChoice::Cpu, {}, 2ms,
                            Numbering::Series);
        QCOMPARE(job.channels, 264U);
        QCOMPARE(job.lost, 0U);
        QCOMPARE(measured.wrong, 0U);
        QVERIFY(measured.checked > 640);
    }

    void namedMethodsRunAlone()
    {
        const auto backend = openBackend(BackendChoice::Cpu);
        BenchPlan plan{{}, {{"tiny", "", 5, 1, 9}}, Quantiles::parse("50"), 0, 0, 0, 2ms};
        plan.methods = {"cpu-batch", "recipe", "predictor"};
        const BenchReport report = runSuite(*backend, plan, [](std::size_t, std::size_t, const std::string&) {});
        QCOMPARE(report.workloads.at(0).rows.size(), 1U);
        QCOMPARE(report.workloads[0].rows[0].method, "cpu-batch");
        QVERIFY(report.load.empty());
        QCOMPARE(report.omissions,
                 std::vector<std::string>({"recipe: it needs the CUDA backend", "predictor: it needs --predictor"}));
    }

    void deferredWorkIsCounted()
    {
        const auto backend = openBackend(BackendChoice::Cpu);
        const Workload workload = makeUniformWorkload(*backend, 3, 4, 50);
        const Results expected = expectedResults(workload, Quantiles::standard());
        ManualClock clock;
        DeferringMethod method(createIndexMethod(*backend, workload, Quantiles::standard()), clock);
        const Measurement measured = Player(method, workload, expected, clock).playFlatOut(1, 200us);
        QCOMPARE(measured.updatesPerSecond, 10'000.0);
        QCOMPARE(measured.catchUpUs, 100.0 * static_cast<double>(measured.checked));
        QCOMPARE(measured.maxUs, 0.0);
        QCOMPARE(measured.wrong, 0U);
    }

    void breakEvenIsWhereTheGpuStaysAhead()
    {
        Sweep sweep{{}, {}, {1, 4, 16, 64}, {}};
        for (const double gpuRate : {20.0, 5.0, 11.0, 30.0}) {
            sweep.rows.push_back({rowOf(true, 9, gpuRate), rowOf(false, 9, 3), rowOf(false, 9, 10),
                                  rowOf(true, 1, 100 - gpuRate), rowOf(false, 1, 75)});
        }
        QCOMPARE(breakEven(sweep, true), 16U);
        QCOMPARE(gpuAdvantage(sweep.rows[3], true), 3.0);
        QCOMPARE(breakEven(sweep, false), std::nullopt);
    }

    void suiteRunsEveryTask_data() { addBackendRows(); }

    void suiteRunsEveryTask()
    {
        QFETCH(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        const auto backend = openBackend(onGpu ? BackendChoice::Cuda : BackendChoice::Cpu);
        const BenchPlan plan{{}, {{"tiny", "", 5, 1, 9}}, Quantiles::parse("50"), 0, 4, 0, 2ms};
        std::size_t tasks = 0;
        std::size_t announced = 0;
        const BenchReport report =
            runSuite(*backend, plan, [&](std::size_t done, std::size_t total, const std::string&) {
                QCOMPARE(done, tasks++);
                announced = total;
            });
        QCOMPARE(tasks, announced);
        QCOMPARE(report.wrong(), 0U);
        QCOMPARE(report.workloads.at(0).rows.size(), onGpu ? 13U : 6U);
        const std::vector<BenchRow>& rows = report.workloads.at(0).rows;
        const auto rateOf = [&](const char* method) {
            return std::ranges::find(rows, method, &BenchRow::method)->measured.updatesPerSecond;
        };
        QCOMPARE(rows.back().shareOfNarrow, rateOf("cpu-threads-wide") / rateOf("cpu-threads"));
        QCOMPARE(report.floors.gpu.has_value(), onGpu);
        QCOMPARE(report.stageTimes.size(), onGpu ? 2U : 0U);
        QCOMPARE(report.sweeps.at(0).sizes, std::vector<std::uint32_t>{4});
        QCOMPARE(report.load.at(0).onGpu, onGpu);
        QVERIFY(report.omissions.empty());
    }

    void channelsAreMeasuredBesideOne_data() { addBackendRows(); }

    void channelsAreMeasuredBesideOne()
    {
        QFETCH(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        const auto backend = openBackend(onGpu ? BackendChoice::Cuda : BackendChoice::Cpu);
        BenchPlan plan{{}, {{"tiny", "", 70, 0, 9}}, Quantiles::parse("10,50"), 0, 0, 0, 20ms};
        plan.methods = {onGpu ? "cuda-batch-channels" : "cpu-threads-channels"};
        const BenchReport report = runSuite(*backend, plan, [](std::size_t, std::size_t, const std::string&) {});
        const std::vector<BenchRow>& rows = report.workloads.at(0).rows;
        QCOMPARE(rows.size(), 2U);
        QCOMPARE(report.wrong(), 0U);
        QCOMPARE(rows[1].channels, 264U);
        QCOMPARE(rows[1].shareOfOneChannel, rows[1].measured.updatesPerSecond / rows[0].measured.updatesPerSecond);
    }

    void aWrongAnswerInAGroupIsCounted()
    {
        const auto backend = openBackend(BackendChoice::Cpu);
        const Workload workload = makeUniformWorkload(*backend, 4, 20, 96);
        const Quantiles median = Quantiles::parse("50");
        ChannelWorkload spread = spreadOverChannels(workload, median);
        spread.expected.values.resize<float>(spread.expected.values.size())[2 * 17 + 1] = -1;
        ChannelMethod method(backend->createChannelIndex(median), workload, spread, 96);
        const Measurement measured = Player(method, workload, spread.expected).playFlatOut(96, 1ms);
        QCOMPARE(measured.wrong, measured.checked / 96);
    }

    void everyMethodIsRight_data()
    {
        QTest::addColumn<bool>("onGpu");
        QTest::addColumn<QString>("methods");
        QTest::newRow("cpu") << false << "std-merge cpu-single cpu-batch cpu-batch-wide";
        QTest::newRow("cuda") << true
                              << "recipe thrust resort cuda-single cuda-batch std-merge cpu-single cpu-batch "
                                 "cuda-batch-wide cpu-batch-wide";
    }

    void everyMethodIsRight()
    {
        QFETCH(const bool, onGpu);
        QFETCH(const QString, methods);
        NEED_GPU_IF(onGpu);
        const auto backend = openBackend(onGpu ? BackendChoice::Cuda : BackendChoice::Cpu);
        for (const std::uint32_t readings : {2U, 200U}) {
            QStringList right;
            Trial trial(makeUniformWorkload(*backend, 3, readings, 50));
            for (const MethodSpec& spec : methodsFor(backend->info())) {
                if (spec.tuning.cpuThreads == 1 && !spec.tuning.resident && spec.job == Job::Index &&
                    !spec.hasChannels()) {
                    const BenchRow row = trial.flatOut(spec, 20ms);
                    if (row.measured.checked > 0 && row.measured.wrong == 0) {
                        right << row.method.c_str();
                    }
                }
            }
            QCOMPARE(right.join(' '), methods);
        }
    }
};

QTEST_APPLESS_MAIN(BenchTest)
#include "bench_test.moc"
