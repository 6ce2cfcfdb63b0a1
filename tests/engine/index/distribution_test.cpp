#include "engine/index/distribution.h"
#include "tests/support/test_setup.h"

#include <algorithm>
#include <limits>
#include <random>

using namespace tidemark;
using namespace tidemark::test;

using Doubles = std::vector<double>;

class DistributionTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendRows(); }

    void init()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        m_backend = openBackend(onGpu ? BackendChoice::Cuda : BackendChoice::Cpu);
        m_index = m_backend->createIndex(Quantiles::standard());
        m_held.clear();
    }

    void anEmptyIndexHasNoShape()
    {
        QCOMPARE(distributionOf(*m_index).held, 0U);
        apply(0, {1, 2});
        apply(0, {});
        QVERIFY(distributionOf(*m_index).sorted.empty());
    }

    void itIsExactBetweenAnyUpdates()
    {
        std::mt19937 random(5);
        for (int update = 0; update < 300 && !QTest::currentTestFailed(); ++update) {
            Doubles readings(random() % 400 + (update == 0 ? 1 : 0));
            std::ranges::generate(readings, [&] { return static_cast<double>(random() % 2000) / 16 - 30; });
            apply(random() % 40, readings);
            if (update % 7 == 0) {
                compareWithSorting();
            }
        }
    }

    void oddReadings_data()
    {
        constexpr double largest = std::numeric_limits<double>::max();
        QTest::addColumn<Doubles>("readings");
        QTest::newRow("one") << Doubles{7};
        QTest::newRow("zeros") << Doubles(500, 0);
        QTest::newRow("widest") << Doubles{-largest, 0, largest};
        QTest::newRow("largest") << Doubles{largest};
        QTest::newRow("widest floats") << Doubles{-3.4028235e38, 0, 3.4028235e38};
        QTest::newRow("tiny") << Doubles{5e-324, 2e-323};
        QTest::newRow("tiny floats") << Doubles{1e-45, 3e-45};
        QTest::newRow("neighbours") << Doubles{0.3, 0.30000000000000004};
        QTest::newRow("neighbouring floats") << Doubles{16'777'216, 16'777'218};
    }

    void oddReadings()
    {
        QFETCH(const Doubles, readings);
        apply(0, readings);
        compareWithSorting();
    }

    void anOutlierDoesNotSqueezeTheBins()
    {
        Doubles readings = {1e9};
        for (int i = 0; i < 1000; ++i) {
            readings.push_back(static_cast<double>(i % 100));
        }
        apply(0, readings);
        const Distribution shape = distributionOf(*m_index);
        QVERIFY(shape.edges.back() < 1000);
        QCOMPARE(shape.below.back(), 1000U);
        QCOMPARE(shape.sorted.back(), 1e9);
    }

    void binsAreAsFineAsTheDigitsAndStartAtRoundNumbers()
    {
        apply(0, {1234567.81, 1234567.83, 1234567.89});
        const Distribution shape = distributionOf(*m_index);
        QVERIFY(shape.edges[0] == 1234567.81 && shape.edges[2] == 1234567.83);
        QCOMPARE(shape.countIn(2), 1U);
    }

private:
    void apply(std::size_t station, const Doubles& readings)
    {
        const UpdateHeader update{static_cast<StationId>(station), 0, static_cast<std::uint32_t>(readings.size())};
        Results results;
        ReadingBuffer buffer(readings);
        buffer.narrowIfTheyFit();
        m_index->apply({{&update, 1}, buffer}, results);
        m_held[station] = readings;
    }

    void compareWithSorting()
    {
        Doubles all;
        for (const auto& [station, readings] : m_held) {
            all.insert(all.end(), readings.begin(), readings.end());
        }
        std::ranges::sort(all);
        const Distribution shape = distributionOf(*m_index);
        QCOMPARE(shape.held, all.size());
        QCOMPARE(shape.rankOfPoint(shape.sorted.size() - 1), all.size() - 1);
        for (std::size_t point = 0; point < shape.sorted.size(); ++point) {
            QVERIFY(shape.sorted[point] == all[shape.rankOfPoint(point)]);
        }
        QVERIFY(shape.edges.size() >= 2 && shape.edges.size() < 200 && std::ranges::is_sorted(shape.edges));
        for (std::size_t edge = 0; edge < shape.edges.size(); ++edge) {
            QCOMPARE(shape.below[edge], std::ranges::lower_bound(all, shape.edges[edge]) - all.begin());
        }
    }

    std::unique_ptr<Backend> m_backend;
    std::unique_ptr<SortedIndex> m_index;
    std::map<std::size_t, Doubles> m_held;
};

QTEST_GUILESS_MAIN(DistributionTest)
#include "distribution_test.moc"
