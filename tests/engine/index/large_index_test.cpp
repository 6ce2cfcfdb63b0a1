#include "engine/bench/counting_oracle.h"
#include "tests/support/oracle.h"
#include "tests/support/test_setup.h"

#ifdef TIDEMARK_HAS_CUDA
#include "engine/index/cuda/cuda_handles.h"
#endif

#include <algorithm>
#include <random>

using namespace tidemark;
using namespace tidemark::test;

namespace {

using Random = std::mt19937;
using Reading = std::function<float(std::size_t update, StationId station, Random& random)>;

/// With updates of about 500 readings, this many stations make the CUDA backend use rank slices.
constexpr std::uint32_t stations = 1700;

std::uint32_t below(Random& random, std::uint32_t limit)
{
    return static_cast<std::uint32_t>(random() % limit);
}

float anyReading(std::size_t /*update*/, StationId /*station*/, Random& random)
{
    return static_cast<float>(below(random, 1'000'000)) / 8 - 60'000;
}

/// Keeps the order and the ties. Readings that are an eighth apart become neighbouring doubles.
std::vector<double> squeezed(Readings readings)
{
    std::vector<double> wide(readings.size());
    std::ranges::transform(readings.as<float>(), wide.begin(),
                           [](float reading) { return 0x1.8p30 + reading * 0x1p-19; });
    return wide;
}

/// Every station twice, in turn.
std::vector<UpdateHeader> twoRounds()
{
    Random random(1);
    std::vector<UpdateHeader> cycle(std::size_t{2} * stations);
    for (std::size_t i = 0; i < cycle.size(); ++i) {
        cycle[i] = {static_cast<StationId>(i % stations), 0, below(random, 1025)};
    }
    return cycle;
}

/// Every one of a few stations three times, in turn. They hold about as much as the many of twoRounds().
std::vector<UpdateHeader> longRounds(std::uint32_t longest)
{
    Random random(4);
    const std::size_t few = std::size_t{stations} * 1100 / longest;
    std::vector<UpdateHeader> cycle(3 * few);
    for (std::size_t i = 0; i < cycle.size(); ++i) {
        cycle[i] = {static_cast<StationId>(i % few), 0, i % 16 == 0 ? longest : below(random, longest + 1)};
    }
    return cycle;
}

float ownValueOf(std::size_t /*update*/, StationId station, Random& /*random*/)
{
    return static_cast<float>(station * 7 % stations);
}

} // namespace

/// Tests an index that is too large to rewrite for each update: ranks leave their slices, and folds are deferred.
/// CMakeLists.txt lists the functions and rows that also run on the emulated GPU.
class LargeIndexTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<bool>("onGpu");
        QTest::addColumn<bool>("resident");
        QTest::addColumn<bool>("mixedBatches");
        QTest::addColumn<bool>("wide");
        QTest::newRow("cpu/mixed") << false << false << true << false;
        QTest::newRow("cuda/1") << true << false << false << false;
        QTest::newRow("cuda/mixed") << true << false << true << false;
        QTest::newRow("resident/1") << true << true << false << false;
        QTest::newRow("resident/mixed") << true << true << true << false;
        QTest::newRow("cpu/mixed/wide") << false << false << true << true;
        QTest::newRow("cuda/mixed/wide") << true << false << true << true;
        QTest::newRow("resident/1/wide") << true << true << false << true;
    }

    void init()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        QFETCH_GLOBAL(const bool, resident);
        NEED_GPU_IF(onGpu);
        m_backend = openBackend(onGpu ? BackendChoice::Cuda : BackendChoice::Cpu, {.resident = resident});
    }

    void uniform() { QCOMPARE(mismatch(twoRounds(), anyReading), ""); }

    void drifting()
    {
        const auto rising = [](std::size_t update, StationId, Random& random) {
            return static_cast<float>(update * 100 + below(random, 100));
        };
        QCOMPARE(mismatch(twoRounds(), rising), "");
    }

    /// A slice's edge falls inside a station's run of equal readings, and neighbouring runs differ in value.
    void equalRunsAtTheEdges() { QCOMPARE(mismatch(twoRounds(), ownValueOf), ""); }

    void heavyTies()
    {
        const auto fewValues = [](std::size_t, StationId, Random& random) {
            return static_cast<float>(below(random, 300));
        };
        QCOMPARE(mismatch(twoRounds(), fewValues), "");
    }

    void sixteenQuantiles()
    {
        const Quantiles levels = Quantiles::parse("100,0,99.9,50,0.0000001,7,29,58,33.3,1,2,3,97,96,50.0000001,80");
        QCOMPARE(mismatch(twoRounds(), anyReading, levels), "");
    }

    void emptiesAndFillsAgain()
    {
        std::vector<UpdateHeader> cycle = twoRounds();
        std::ranges::for_each(std::span(cycle).first(stations), [](UpdateHeader& update) { update.count = 0; });
        QCOMPARE(mismatch(cycle, anyReading), "");
    }

    void longUpdatesInBetween()
    {
        std::vector<UpdateHeader> cycle = twoRounds();
        for (std::size_t i = 0; i < cycle.size(); i += 191) {
            cycle[i].count = i % 2 == 0 ? 4096 : 9000;
        }
        const auto ownValue = [](std::size_t, StationId station, Random&) { return static_cast<float>(station); };
        QCOMPARE(mismatch(cycle, ownValue), "");
    }

    void longUniform() { QCOMPARE(mismatch(longRounds(8192), anyReading), ""); }

    void longEqualRuns() { QCOMPARE(mismatch(longRounds(8192), ownValueOf), ""); }

    /// The slice of the greatest rank takes every new reading, and the other ranks move as fast as they can.
    void longDrifting()
    {
        const auto rising = [](std::size_t update, StationId, Random& random) {
            return static_cast<float>(update * 500 + below(random, 500));
        };
        QCOMPARE(mismatch(longRounds(8192), rising, Quantiles::parse("0,50,99,100")), "");
    }

    void longestLoneUpdates() { QCOMPARE(mismatch(longRounds(32'768), ownValueOf), ""); }

    /// One update needs large slices, and enough short ones follow for the slices to become small again.
    void slicesGrowAndShrink()
    {
        std::vector<UpdateHeader> cycle = twoRounds();
        cycle[5] = {stations, 0, 20'000};
        cycle[6] = {stations, 0, 0};
        QCOMPARE(mismatch(cycle, anyReading), "");
    }

    /// The index is large enough for its passes to take more than maxPassReadings.
    void longBatchInALargerIndex()
    {
        Random random(5);
        std::vector<UpdateHeader> cycle(1600);
        for (std::size_t i = 0; i < cycle.size(); ++i) {
            cycle[i] = {static_cast<StationId>(i % 1200), 0, 8192 - below(random, 1000)};
        }
        const Workload workload = workloadOf(cycle, anyReading);
        const Results expected = expectedResults(workload, Quantiles::standard());
        const auto index = m_backend->createIndex(Quantiles::standard());
        Results results;
        index->apply(workload.batch(workload.start), results);
        QFETCH_GLOBAL(const bool, wide);
        if (wide) {
            index->widen();
        }
        index->apply(workload.batch(workload.cycle), results);
        QVERIFY(results.values == expected.values);
    }

    /// Every other update comes after the resident kernel has reached the end of its lifetime and exited by itself.
    void pausesBetweenUpdates()
    {
        const Workload workload = workloadOf(twoRounds(), anyReading);
        const Results expected = expectedResults(workload, Quantiles::standard());
        const auto index = m_backend->createIndex(Quantiles::standard());
        Results results;
        index->apply(workload.batch(workload.start), results);
        QFETCH_GLOBAL(const bool, wide);
        if (wide) {
            index->widen();
        }
        for (std::size_t i = 0; i < 6; ++i) {
            index->apply(workload.batch({&workload.cycle[i], 1}), results);
            QVERIFY(results.quantiles(0) == expected.quantiles(i));
            if (i % 2 == 0) {
                awaitIdleDevice();
            }
        }
        QFETCH_GLOBAL(const bool, resident);
        QCOMPARE(index->residentUpdates(), resident ? 6U : 0U);
    }

private:
    /// Unlike SortedIndex::finish(), this does not ask a resident kernel to exit.
    void awaitIdleDevice() const
    {
#ifdef TIDEMARK_HAS_CUDA
        if (m_backend->info().onGpu) {
            check(cudaDeviceSynchronize());
        }
#endif
    }

    Workload workloadOf(const std::vector<UpdateHeader>& cycle, const Reading& reading) const
    {
        Random random(2);
        return makeWorkload(*m_backend, {}, cycle, [&](std::size_t update, std::span<float> readings) {
            std::ranges::generate(readings, [&] { return reading(update, cycle[update].station, random); });
        });
    }

    /// The first difference from the oracles, in any result or in the index as it is midway and at the end.
    QString mismatch(const std::vector<UpdateHeader>& cycle, const Reading& reading,
                     const Quantiles& levels = Quantiles::standard()) const
    {
        QFETCH_GLOBAL(const bool, mixedBatches);
        QFETCH_GLOBAL(const bool, wide);
        const Workload workload = workloadOf(cycle, reading);
        Results expected = expectedResults(workload, levels);
        ReadingBuffer readings(workload.batch({}).readings);
        if (wide) {
            readings.assign(squeezed(readings));
            expected.values.assign(squeezed(expected.values));
        }
        const auto index = m_backend->createIndex(levels);
        Oracle oracle;
        Results results;
        const auto apply = [&](std::span<const UpdateHeader> updates) {
            const Batch batch{updates, readings};
            index->apply(batch, results);
            for (const UpdateHeader& update : updates) {
                oracle.applyWide({update.station, batch.readingsOf(update).values()});
            }
        };
        apply(workload.start);

        Random random(3);
        for (std::size_t done = 0; const std::size_t stop : {cycle.size() * 3 / 4, cycle.size()}) {
            while (done < stop) {
                const std::size_t wanted = !mixedBatches ? 1 : 1 + below(random, below(random, 30) == 0 ? 150 : 11);
                apply(std::span(workload.cycle).subspan(done, std::min(wanted, stop - done)));
                for (std::size_t i = 0; i < results.counts.size(); ++i, ++done) {
                    if (results.counts[i] != expected.counts[done] ||
                        !std::ranges::equal(results.quantiles(i).bytes(), expected.quantiles(done).bytes())) {
                        return QString("wrong result after update %1").arg(done);
                    }
                }
            }
            if (index->entries() != oracle.entries()) {
                return QString("wrong index after %1 updates").arg(done);
            }
        }
        return "";
    }

    std::unique_ptr<Backend> m_backend;
};

QTEST_APPLESS_MAIN(LargeIndexTest)
#include "large_index_test.moc"
