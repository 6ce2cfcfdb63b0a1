#include "tests/support/oracle.h"
#include "tests/support/test_setup.h"

#include <cmath>

using namespace tidemark;
using namespace tidemark::test;

using Doubles = std::vector<double>;
using Counts = std::vector<std::uint32_t>;

class WideningTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendRows(); }

    void init()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        m_backend = openBackend(onGpu ? BackendChoice::Cuda : BackendChoice::Cpu);
        m_index = m_backend->createIndex(Quantiles::parse("0,100"));
    }

    void aWideReadingWidensItForGood()
    {
        QCOMPARE(apply(0, std::vector{0.1F, 16'777'216.0F}), (Doubles{0.1, 16'777'216}));
        QVERIFY(m_index->width() == Width::Narrow && !m_results.values.isWide());
        QCOMPARE(apply(1, Doubles{16'777'217}), (Doubles{0.1, 16'777'217}));
        QCOMPARE(apply(1, std::vector{0.1F}), (Doubles{0.1, 16'777'216}));
        QVERIFY(m_index->width() == Width::Wide && m_results.values.isWide());
        QCOMPARE(m_index->entries(), (std::vector<Entry>{{0.1, 0}, {0.1, 1}, {16'777'216, 0}}));
        apply(0, {});
        QVERIFY(std::isnan(apply(1, {})[0]));
    }

    void aWideBatchWithoutReadingsDoesNot()
    {
        apply(0, std::vector{2.5F});
        const UpdateHeader withdrawal{0, 0, 0};
        m_index->apply({{&withdrawal, 1}, Doubles{1234567.89}}, m_results);
        QCOMPARE(m_index->size(), 0U);
        QVERIFY(m_index->width() == Width::Narrow);
    }

    void wideningChangesNoReading()
    {
        m_index->limitReadingsAtOnce(100);
        for (StationId station = 0; station < 300; ++station) {
            apply(station * 11 % 257 * 9, std::vector(station % 40, static_cast<float>(station % 23) / 10 - 1));
        }
        const std::vector<Entry> before = m_index->entries();
        m_index->widen();
        m_index->widen();
        QCOMPARE(m_index->entries(), before);
        for (StationId station = 0; station < 257; ++station) {
            apply(station * 9, {});
        }
        QVERIFY(m_index->entries().empty());
    }

    void probesAgreeAtBothWidths()
    {
        apply(0, std::vector{0.3F, 0.1F, -0.0F, 0.1F, 3e38F});
        const Doubles limits = {-1e300, -0.0, 1e-300, std::nextafter(0.1, 0), 0.1, std::nextafter(0.1, 1), 3e38, 1e300};
        for (int time = 0; time < 2; ++time) {
            QCOMPARE(m_index->countBelow(limits), (Counts{0, 0, 1, 1, 1, 3, 4, 5}));
            QCOMPARE(m_index->valuesAt(Counts{4, 0, 2}), (Doubles{3e38, 0, 0.1}));
            m_index->widen();
        }
    }

private:
    Doubles apply(StationId station, Readings readings)
    {
        const UpdateHeader update{station, 0, static_cast<std::uint32_t>(readings.size())};
        m_index->apply({{&update, 1}, readings}, m_results);
        return m_results.quantiles(0).values();
    }

    std::unique_ptr<Backend> m_backend;
    std::unique_ptr<SortedIndex> m_index;
    Results m_results;
};

QTEST_GUILESS_MAIN(WideningTest)
#include "widening_test.moc"
