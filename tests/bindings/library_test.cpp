#include "tests/support/oracle.h"
#include "tests/support/test_setup.h"

#include <tidemark/index.h>

#ifdef TIDEMARK_HAS_CUDA
#include "engine/index/cuda/cuda_handles.h"
#endif

#include <cmath>
#include <random>

using namespace tidemark;
using namespace tidemark::test;

namespace {

using Floats = std::vector<float>;
using Doubles = std::vector<double>;
using OnDevice = DevicePointer<const float>;

template <class Pointer>
concept Dereferences = requires(Pointer pointer) { *pointer; } || requires(Pointer pointer) { pointer[0]; };

static_assert(Dereferences<const float*> && !Dereferences<OnDevice>);
static_assert(!std::is_constructible_v<const float*, OnDevice> && !std::is_constructible_v<const void*, OnDevice>);
static_assert(!std::is_constructible_v<OnDevice, const float*>);
static_assert(!std::is_constructible_v<std::span<const float>, OnDevice, std::size_t>);

/// Braces that could be of either type still choose the calls that return floats.
static_assert(std::is_same_v<decltype(std::declval<Index>().update(0, {})), std::span<const float>>);
static_assert(
    std::is_same_v<decltype(std::declval<Index>().update(0, std::declval<Floats&>())), std::span<const float>>);
static_assert(std::is_same_v<decltype(std::declval<Index>().update(0, {{1.5F, 2.5F}})), std::span<const float>>);
static_assert(std::is_same_v<decltype(std::declval<Index>().batch({})), Index::Results>);
static_assert(std::is_same_v<decltype(std::declval<Index>().batch({{{0, Floats()}, {1, {}}}})), Index::Results>);

template <class T>
std::vector<T> copyOf(std::span<const T> values)
{
    return {values.begin(), values.end()};
}

} // namespace

class LibraryTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendRows(); }

    void init()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        m_options = {onGpu ? Index::Backend::Cuda : Index::Backend::Cpu, {0, 50, 99.9}};
    }

    void updatesAndBatchesMatchTheOracle()
    {
        Index index(m_options);
        Oracle oracle;
        std::mt19937 random(5);
        for (const std::size_t size : {1, 1, 5, 200, 0, 1, 40}) {
            std::vector<Floats> readings(size);
            std::vector<Index::Update> updates;
            for (Floats& own : readings) {
                own.resize(1 + random() % 60);
                std::ranges::generate(own, [&] { return static_cast<float>(random() % 90) - 9; });
                updates.push_back({static_cast<std::uint32_t>(random() % 30), own});
            }
            const Index::Results results = index.batch(updates);
            QCOMPARE(results.counts.size(), size);
            for (std::size_t i = 0; i < size; ++i) {
                oracle.apply({updates[i].station, readings[i]});
                QCOMPARE(results.counts[i], oracle.entries().size());
                QCOMPARE(copyOf(results.quantiles(i)),
                         Oracle::quantiles(oracle.entries(), Quantiles::parse("0,50,99.9")));
            }
            const Index::Sorted sorted = index.sorted();
            std::vector<Entry> entries;
            std::ranges::transform(sorted.values, sorted.stations, std::back_inserter(entries),
                                   [](float value, StationId station) { return Entry{widened(value), station}; });
            QCOMPARE(entries, oracle.entries());
            QCOMPARE(index.size(), entries.size());
        }
        const Index::Memory memory = index.memory();
        QVERIFY(memory.indexBytes > 0 && memory.indexBytes <= memory.usedBytes && memory.usedBytes < memory.totalBytes);
    }

    void missingReadingsAreDropped()
    {
        Index index(m_options);
        QVERIFY(std::isnan(index.quantiles()[1]));
        QCOMPARE(copyOf(index.update(0, Floats{NAN, 2, -INFINITY, 1, 3})), (Floats{1, 2, 3}));
        const Floats missing = {NAN, INFINITY};
        const Index::Results results = index.batch(std::vector<Index::Update>{{0, missing}, {0, {}}, {1, missing}});
        QCOMPARE(copyOf(results.counts), (std::vector<std::uint32_t>{3, 0, 0}));
        QCOMPARE(copyOf(results.quantiles(0)), (Floats{1, 2, 3}));
        QVERIFY(std::isnan(results.quantiles(2)[0]) && index.sorted().values.empty());
    }

    void aLargeBatchGoesThroughInParts()
    {
        Index index(m_options);
        Floats readings(Index::readingLimit + 10);
        std::iota(readings.begin(), readings.end(), 0.0F);
        std::vector<Index::Update> updates(10);
        for (std::size_t i = 0; i < updates.size(); ++i) {
            updates[i] = {0, std::span(readings).subspan(i, Index::readingLimit)};
        }
        const Index::Results results = index.batch(updates);
        for (std::size_t i = 0; i < updates.size(); ++i) {
            QCOMPARE(results.quantiles(i)[0], static_cast<float>(i));
        }
    }

    void whatItHandsOutCanGoBackIn()
    {
        Index index(m_options);
        index.update(0, Floats{1, 2, 3});
        index.update(1, index.quantiles());
        index.update(2, index.sorted().values);
        QCOMPARE(copyOf(index.sorted().values), (Floats{1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3}));
    }

    void doublesThatFitLeaveItNarrow()
    {
        Index index(m_options);
        QVERIFY(std::isnan(index.quantiles<double>()[0]));
        QCOMPARE(copyOf(index.update(0, Doubles{0.3, NAN, 0.1, INFINITY, 0.2})), (Doubles{0.1, 0.2, 0.3}));
        QVERIFY(!index.isWide());
        QCOMPARE(copyOf(index.quantiles()), (Floats{0.1F, 0.2F, 0.3F}));
        QCOMPARE(copyOf(index.sorted<double>().values), (Doubles{0.1, 0.2, 0.3}));
        QCOMPARE(copyOf(index.batch({{{0, Doubles{2.6}}}}).quantiles(0)), Doubles(3, 2.6));
        QCOMPARE(copyOf(index.sorted<double>().values), Doubles{2.6});
    }

    void doublesKeepTheirDigits()
    {
        Index index(m_options);
        index.update(0, Floats{0.1F});
        const Doubles missing = {NAN};
        const Doubles meter = {16'777'217, -HUGE_VAL};
        const Floats small = {0.2F};
        const Doubles price = {1234567.89};
        const auto results =
            index.batch(std::vector<Index::AnyUpdate>{{0, missing}, {1, meter}, {2, small}, {1, price}, {2, {}}});
        QVERIFY(index.isWide());
        QCOMPARE(copyOf(results.counts), (std::vector<std::uint32_t>{1, 2, 3, 3, 2}));
        QCOMPARE(copyOf(results.quantiles(0)), Doubles(3, 0.1));
        QCOMPARE(copyOf(results.quantiles(2)), (Doubles{0.1, 0.2, 16'777'217}));
        QCOMPARE(copyOf(index.quantiles<double>()), (Doubles{0.1, 1234567.89, 1234567.89}));
        index.update(0, index.sorted<double>().values);
        index.update<double>(1, {});
        index.update<double>(2, small);
        QCOMPARE(copyOf(index.sorted<double>().values), (Doubles{0.1, 0.2, 1234567.89}));
        QCOMPARE(copyOf(index.sorted<double>().stations), (std::vector<std::uint32_t>{0, 2, 0}));
    }

    void aWideIndexGivesNoFloats()
    {
        Index index(m_options, Index::Precision::Double);
        QVERIFY_THROWS_EXCEPTION(std::logic_error, index.update(0, Floats{1}));
        QVERIFY_THROWS_EXCEPTION(std::logic_error, index.batch({}));
        QVERIFY_THROWS_EXCEPTION(std::logic_error, index.quantiles());
        QVERIFY_THROWS_EXCEPTION(std::logic_error, index.sorted());
        QVERIFY_THROWS_EXCEPTION(std::logic_error, index.sortedOnDevice());
        QCOMPARE(index.size(), 0U);
    }

    void singlePrecisionRounds()
    {
        Index index(m_options, Index::Precision::Single);
        QCOMPARE(copyOf(index.update(0, Doubles{16'777'217})), Doubles(3, 16'777'216));
        QVERIFY_THROWS_EXCEPTION(std::invalid_argument, index.update(0, Doubles{1, 1e300}));
        QVERIFY_THROWS_EXCEPTION(std::logic_error, index.widen());
        QCOMPARE(copyOf(index.sorted().values), Floats{16'777'216});
    }

    void badArgumentsChangeNothing()
    {
        Index index(m_options);
        const Floats one = {1};
        const Floats tooMany(Index::readingLimit + 1);
        QVERIFY_THROWS_EXCEPTION(std::invalid_argument,
                                 index.batch(std::vector<Index::Update>{{0, one}, {Index::stationLimit, one}}));
        QVERIFY_THROWS_EXCEPTION(std::invalid_argument, index.update(0, tooMany));
        QCOMPARE(index.size(), 0U);
        QCOMPARE(index.update(0, one)[1], 1.0F);
        for (const std::vector<double>& bad : std::vector<std::vector<double>>{{}, {101}, {-1}, {NAN}, {5, 5}}) {
            QVERIFY_THROWS_EXCEPTION(std::invalid_argument, Index({m_options.backend, bad}));
        }
        QCOMPARE(Index({m_options.backend, {100.0 / 3, -0.0}}).quantiles().size(), 2U);
    }

    void theSortedArraysAreOnTheDeviceOrItSaysWhyNot()
    {
        Index index(m_options);
        index.update(4, Floats{3, 1});
        index.update(2, Floats{2});
        if (!index.onGpu()) {
            QVERIFY_THROWS_EXCEPTION(std::logic_error, index.sortedOnDevice());
            QCOMPARE(index.size(), 3U);
            return;
        }
#ifdef TIDEMARK_HAS_CUDA
        const Index::SortedOnDevice sorted = index.sortedOnDevice();
        Floats values(sorted.size);
        std::vector<std::uint32_t> stations(sorted.size);
        auto* const stream = sorted.stream.as<cudaStream_t>();
        check(cudaMemcpyAsync(values.data(), sorted.values.raw(), 4 * sorted.size, cudaMemcpyDeviceToHost, stream));
        check(cudaMemcpyAsync(stations.data(), sorted.stations.raw(), 4 * sorted.size, cudaMemcpyDeviceToHost, stream));
        check(cudaStreamSynchronize(stream));
        QCOMPARE(values, (Floats{1, 2, 3}));
        QCOMPARE(stations, (std::vector<std::uint32_t>{4, 2, 4}));

        const auto wide = index.sortedOnDevice<double>();
        Doubles doubles(wide.size);
        auto* const wideStream = wide.stream.as<cudaStream_t>();
        check(cudaMemcpyAsync(doubles.data(), wide.values.raw(), 8 * wide.size, cudaMemcpyDeviceToHost, wideStream));
        check(cudaStreamSynchronize(wideStream));
        QCOMPARE(doubles, (Doubles{1, 2, 3}));
#endif
    }

    void afterAFailureItKeepsSayingSo()
    {
        m_options.gpuBytes = 16 << 20;
        Index index(m_options);
        const Floats many(Index::readingLimit);
        if (!index.onGpu()) {
            QCOMPARE(index.update(0, many)[0], 0.0F); // The cap applies only to device memory.
            return;
        }
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, index.update(0, many));
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, index.quantiles());
    }

private:
    Index::Options m_options;
};

QTEST_GUILESS_MAIN(LibraryTest)
#include "library_test.moc"
