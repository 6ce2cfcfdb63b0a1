#include "benchmark.h"
#include "counting_oracle.h"
#include "oracle.h"
#include "test_setup.h"

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

class BenchTest : public QObject {
    Q_OBJECT

private slots:
    void countingOracleAgreesWithThePlainOne()
    {
        const Workload workload = makeUniformWorkload(*openBackend(BackendChoice::Cpu), 7, 300, 100);
        const Results expected = expectedResults(workload, Quantiles::standard());
        Oracle oracle;
        const auto apply = [&](const UpdateHeader& update) {
            const std::span<const float> readings = workload.batch({}).readingsOf(update);
            oracle.apply({update.station, {readings.begin(), readings.end()}});
        };
        std::ranges::for_each(workload.cycle, apply);
        for (std::size_t i = 0; i < workload.cycle.size(); ++i) {
            apply(workload.cycle[i]);
            QVERIFY(
                std::ranges::equal(expected.quantiles(i), Oracle::quantiles(oracle.entries(), Quantiles::standard())));
        }
    }

    void wrongAnswersAreCounted()
    {
        const auto backend = openBackend(BackendChoice::Cpu);
        const Workload workload = makeUniformWorkload(*backend, 7, 300, 100);
        Results expected = expectedResults(workload, Quantiles::standard());
        expected.values[500] += 1;
        const Measurement measured =
            measure(*createIndexMethod(*backend, workload, Quantiles::standard()), workload, expected, 100, 1ms);
        QVERIFY(measured.checked >= 200);
        QCOMPARE(measured.wrong, measured.checked / 100);
    }

    void everyMethodIsRight_data()
    {
        QTest::addColumn<bool>("onGpu");
        QTest::addColumn<QString>("methods");
        QTest::newRow("cpu") << false << "std-merge cpu-single cpu-batch";
        QTest::newRow("cuda") << true << "recipe thrust resort cuda-single cuda-batch std-merge cpu-single cpu-batch";
    }

    void everyMethodIsRight()
    {
        QFETCH(const bool, onGpu);
        QFETCH(const QString, methods);
        NEED_GPU_IF(onGpu);
        const auto backend = openBackend(onGpu ? BackendChoice::Cuda : BackendChoice::Cpu);
        for (const std::uint32_t readings : {2U, 200U}) {
            QStringList right;
            runBenchmark(*backend, makeUniformWorkload(*backend, 3, readings, 50), 20ms, [&](const BenchRow& row) {
                if (row.measured.checked > 0 && row.measured.wrong == 0) {
                    right << row.method.c_str();
                }
            });
            QCOMPARE(right.join(' '), methods);
        }
    }
};

QTEST_APPLESS_MAIN(BenchTest)
#include "bench_test.moc"
