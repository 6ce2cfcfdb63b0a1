#include "engine/index/entry_key.h"
#include "tests/support/oracle.h"
#include "tests/support/test_setup.h"

#include <rapidcheck.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <random>
#include <sstream>

using namespace tidemark;
using namespace tidemark::test;

namespace {

using Updates = std::vector<PlainUpdate>;
using WideUpdates = std::vector<WideUpdate>;
using Random = std::mt19937;

/// The longest batch that the GPU applies update by update, at the sizes of these tests.
constexpr std::size_t mostAlone = 12;

bool sameBits(double a, double b)
{
    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
}

std::uint32_t below(Random& random, std::uint32_t limit)
{
    return static_cast<std::uint32_t>(random() % limit);
}

/// `distinct` different values around 0; few of them make heavy ties.
std::vector<float> draw(Random& random, std::size_t count, std::uint32_t distinct = 1'000'000)
{
    std::vector<float> readings(count);
    std::ranges::generate(readings, [&] { return static_cast<float>(below(random, distinct)) / 8 - 2; });
    return readings;
}

Updates randomUpdates(std::size_t count, std::uint32_t stations, std::uint32_t longest, std::uint32_t distinct)
{
    Random random(7);
    Updates updates(count);
    std::ranges::generate(updates, [&] {
        return PlainUpdate{below(random, stations), draw(random, below(random, longest + 1), distinct)};
    });
    return updates;
}

/// Each station starts with `first` readings. The later updates have a few, which all move by `drift` at each.
Updates trickle(std::size_t count, std::uint32_t stations, std::size_t first, std::uint32_t distinct, float drift = 0)
{
    Random random(9);
    Updates updates;
    for (StationId station = 0; station < stations; ++station) {
        updates.push_back({station, draw(random, first, distinct)});
    }
    while (updates.size() < count) {
        const std::size_t length = below(random, 400) == 0 ? 0 : 1 + below(random, 1U << below(random, 4));
        updates.push_back({below(random, stations), draw(random, length, distinct)});
        for (float& reading : updates.back().readings) {
            reading += drift * static_cast<float>(updates.size());
        }
    }
    return updates;
}

/// The GPU may leave it NaN in a batch that is short enough to go update by update.
bool isStationMedian(double found, std::vector<double> readings, bool mayBeLeft)
{
    if (readings.empty() || std::isnan(found)) {
        return std::isnan(found) && (readings.empty() || mayBeLeft);
    }
    std::ranges::sort(readings);
    return sameBits(found, readings[readings.size() / 2] + 0.0);
}

/// Where the readings start to need float64.
enum class Digits { Never, Midway, FromStart };

void addRows(const char* backend, bool onGpu, bool resident, Digits digits, std::initializer_list<int> batchSizes)
{
    const char* const suffix = std::array{"", "/widening", "/wide"}[static_cast<std::size_t>(digits)];
    for (const int batchSize : batchSizes) {
        QTest::addRow("%s/%d%s", backend, batchSize, suffix) << onGpu << batchSize << resident << digits;
    }
}

} // namespace

/// Every test here runs on every backend at every batch size, and at both widths.
class IndexTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<bool>("onGpu");
        QTest::addColumn<int>("batchSize");
        QTest::addColumn<bool>("resident");
        QTest::addColumn<Digits>("digits");
        for (const bool onGpu : {false, true}) {
            // 0 stands for a size that changes from batch to batch, so that each path takes over from the other.
            const char* const name = onGpu ? "cuda" : "cpu";
            addRows(name, onGpu, false, Digits::Never, {1, 3, 40, 100'000, 0});
            addRows(name, onGpu, false, Digits::Midway, {1, 40, 0});
            addRows(name, onGpu, false, Digits::FromStart, {3, 100'000});
        }
        addRows("resident", true, true, Digits::Never, {1, 0});
        addRows("resident", true, true, Digits::Midway, {0});
        addRows("resident", true, true, Digits::FromStart, {1});
    }

    void init()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        QFETCH_GLOBAL(const bool, resident);
        NEED_GPU_IF(onGpu);
        m_backend = openBackend(onGpu ? BackendChoice::Cuda : BackendChoice::Cpu, {.resident = resident});
    }

    void workedExample()
    {
        const Updates updates = {
            {0, {1.5F, 1.7F, 2.2F, 2.3F, 2.6F}}, {1, {2.4F, 2.5F, 2.6F}}, {2, {2.8F}}, {1, {2.5F, 2.7F, 2.9F, 3.0F}}};
        QCOMPARE(mismatch(updates), "");

        const auto index = m_backend->createIndex(Quantiles::parse("50"));
        Results results;
        index->apply(PackedBatch(withMoreDigits(updates, updates.size())).batch(), results);
        const std::vector<Entry> expected = {{1.5, 0}, {1.7, 0}, {2.2, 0}, {2.3, 0}, {2.5, 1},
                                             {2.6, 0}, {2.7, 1}, {2.8, 2}, {2.9, 1}, {3.0, 1}};
        QVERIFY(index->entries() == expected);
        QCOMPARE(results.values.value(results.values.size() - 1), 2.6);
    }

    void allEqual() { QCOMPARE(mismatch(randomUpdates(80, 14, 1024, 1)), ""); }

    void heavyTies() { QCOMPARE(mismatch(randomUpdates(120, 20, 1024, 5)), ""); }

    void slidingWindows_data()
    {
        QTest::addColumn<Updates>("updates");
        QTest::addColumn<int>("length");
        QTest::addColumn<int>("stride");
        QTest::newRow("dropped within the pass") << trickle(2300, 2, 5, 1'000'000) << 30 << 1;
        QTest::newRow("ties") << trickle(500, 3, 90, 3) << 100 << 1;
        QTest::newRow("all equal, across tiles") << trickle(150, 2, 2500, 1) << 2600 << 10;
        QTest::newRow("drifting") << trickle(700, 4, 300, 50, 0.25F) << 300 << 7;
        QTest::newRow("many stations") << trickle(600, 100, 20, 1000) << 24 << 7;
        QTest::newRow("too long for one launch") << trickle(24, 1, 34'000, 5000) << 34'010 << 5;
    }

    void slidingWindows()
    {
        QFETCH(const Updates, updates);
        QFETCH(const int, length);
        QFETCH(const int, stride);
        QCOMPARE(
            wideMismatch(asSlidingWindows(withRowsDigits(updates), length), Quantiles::parse("0,25,50,100"), stride),
            "");
    }

    void equalRunOfOneStationAcrossTiles()
    {
        Updates updates = {{0, std::vector(1500, 0.0F)}, {2, std::vector(3000, 1.0F)}};
        for (const std::size_t count : {4000, 1000, 900, 3, 1024, 0, 1024}) {
            updates.push_back({1, std::vector(count, 1.0F)});
        }
        QCOMPARE(mismatch(updates), "");
    }

    void clusteredStations()
    {
        Updates updates = randomUpdates(100, 12, 1024, 500);
        for (PlainUpdate& update : updates) {
            for (float& reading : update.readings) {
                reading += static_cast<float>(update.station * 50);
            }
        }
        QCOMPARE(mismatch(updates), "");
    }

    void emptyUpdates() { QCOMPARE(mismatch(randomUpdates(300, 3, 1, 100)), ""); }

    void emptyIndex()
    {
        QCOMPARE(mismatch({}), "");
        QCOMPARE(mismatch(Updates(50, {4, {}})), "");
        QCOMPARE(mismatch({{0, {1, 2}}, {0, {}}, {1, {}}, {1, {3}}, {1, {}}}), "");
    }

    void oneStationManyTimes() { QCOMPARE(mismatch(randomUpdates(200, 1, 300, 1000)), ""); }

    void manyShortUpdates()
    {
        // The longest batch is cut into more passes than the CUDA backend keeps in flight.
        QFETCH_GLOBAL(const int, batchSize);
        QCOMPARE(mismatch(randomUpdates(batchSize > 2048 ? 8300 : 300, 30, 6, 1000)), "");
    }

    void longUpdates()
    {
        Random random(1);
        Updates updates;
        for (const std::size_t count : {1025, 70'000, 5, 4097, 1024, 20'000, 0, 12, 30'000, 1}) {
            updates.push_back({static_cast<StationId>(updates.size() % 3), draw(random, count)});
        }
        QCOMPARE(mismatch(updates), "");
    }

    /// The lengths lie at the edges of a lone update's runs, and of its path. Each replaces a shorter and a longer one.
    void longLoneUpdates()
    {
        Random random(8);
        for (const std::uint32_t distinct : {1, 5, 1'000'000}) {
            Updates updates = {{0, draw(random, 3000, distinct)}, {2, draw(random, 2500, distinct)}};
            for (const std::size_t count : {1025, 8192, 2048, 8191, 1024, 8193, 2049, 32'768, 0, 1057, 32'769, 4000}) {
                updates.push_back({1, draw(random, count, distinct)});
            }
            QCOMPARE(mismatch(updates), "");
        }
    }

    /// Each update falls into one tile, or before or after all others, or into an empty index.
    void longClusteredUpdates()
    {
        Updates updates = randomUpdates(18, 5, 8192, 300);
        for (PlainUpdate& update : updates) {
            for (float& reading : update.readings) {
                reading += static_cast<float>(update.station * 3 % 5 * 50);
            }
        }
        QCOMPARE(mismatch(updates, Quantiles::parse("0,10,25,50,75,90,100")), "");
    }

    void longestUpdates()
    {
        Random random(2);
        const auto longest = [&] { return draw(random, maxUpdateReadings); };
        QCOMPARE(mismatch({{0, longest()}, {1, {5}}, {0, longest()}, {0, longest()}, {0, {}}, {2, {1}}, {1, {}}}), "");
    }

    void growth()
    {
        Random random(3);
        Updates updates;
        for (StationId station = 0; station < 400; ++station) {
            updates.push_back({station * station * 6, draw(random, 600)});
        }
        updates.push_back({maxStations - 1, {3}});
        for (StationId station = 0; station < 400; station += 9) {
            updates.push_back({station * station * 6, draw(random, 10)});
        }
        QCOMPARE(mismatch(updates, Quantiles::standard(), 37), "");
    }

    void zerosAndExtremes()
    {
        using Limits = std::numeric_limits<float>;
        const std::vector<float> odd = {
            -0.0F, 0.0F, Limits::denorm_min(), -Limits::denorm_min(), Limits::max(), Limits::lowest()};
        Updates updates;
        for (std::uint32_t i = 0; i < 30; ++i) {
            updates.push_back({4 - i % 5, {odd[i % odd.size()], -0.0F}});
        }
        QCOMPARE(mismatch(updates, Quantiles::parse("0,10,50,90,100")), "");
    }

    void extremesOfDoubles()
    {
        using Limits = std::numeric_limits<double>;
        const std::vector<double> odd = {0.1,
                                         -0.0,
                                         Limits::denorm_min(),
                                         -Limits::denorm_min(),
                                         Limits::max(),
                                         Limits::lowest(),
                                         Limits::min(),
                                         1e-45,
                                         16'777'217};
        WideUpdates updates;
        for (std::uint32_t i = 0; i < 60; ++i) {
            updates.push_back({4 - i % 5, {odd[i % odd.size()], -0.0, odd[std::size_t{i} * i % odd.size()]}});
        }
        QCOMPARE(wideMismatch(updates, Quantiles::parse("0,10,25,50,75,90,100")), "");
    }

    /// Every bit of the value decides somewhere, and a few outliers leave the others alike in their upper bits.
    void everyBitOfADouble()
    {
        Random random(4);
        WideUpdates updates(90);
        for (WideUpdate& update : updates) {
            update = {below(random, 12), std::vector<double>(below(random, 700))};
            std::ranges::generate(update.readings, [&] {
                const std::uint64_t flipped = std::uint64_t{below(random, 4)} << below(random, 51);
                const auto reading = std::bit_cast<double>(std::bit_cast<std::uint64_t>(1234567.89) ^ flipped);
                return below(random, 200) == 0 ? reading * -1e200 : reading;
            });
        }
        QCOMPARE(wideMismatch(updates, Quantiles::standard()), "");
    }

    void sixteenQuantilesInAnyOrder()
    {
        const Quantiles levels = Quantiles::parse("100,0,99.9,50,0.0000001,7,29,58,33.3,1,2,3,97,96,50.0000001,80");
        QCOMPARE(mismatch(randomUpdates(100, 10, 900, 100'000), levels), "");
    }

    void randomHistories()
    {
        rc::detail::TestParams params;
        params.seed = 2026;
        params.maxSuccess = 25;
        const auto property = [this] {
            const auto stations = *rc::gen::inRange<StationId>(1, 40);
            const auto distinct = *rc::gen::element(1U, 3U, 40U, 1'000'000U);
            const auto length = rc::gen::weightedOneOf<std::size_t>({{1, rc::gen::just<std::size_t>(0)},
                                                                     {6, rc::gen::inRange<std::size_t>(1, 20)},
                                                                     {2, rc::gen::inRange<std::size_t>(20, 1400)}});
            const auto shapes = *rc::gen::container<std::vector<std::pair<StationId, std::size_t>>>(
                rc::gen::pair(rc::gen::inRange<StationId>(0, stations), length));
            Random random(*rc::gen::arbitrary<std::uint32_t>());
            Updates updates;
            for (const auto& [station, count] : shapes) {
                updates.push_back({station, draw(random, count, distinct)});
            }
            RC_ASSERT(mismatch(updates).toStdString() == "");
        };
        const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata(), params);
        std::ostringstream report;
        rc::detail::printResultMessage(result, report);
        QVERIFY2(result.is<rc::detail::SuccessResult>(), report.str().c_str());
    }

    /// The lengths lie around those at which the search for a median changes its method.
    void stationMediansOfEveryLength()
    {
        Random random(6);
        Updates updates;
        for (const std::uint32_t distinct : {1, 2, 17, 33, 1'000'000}) {
            for (const std::size_t count : {0, 1, 2, 31, 32, 33, 64, 513, 1024, 2049, 8192, 33'000}) {
                updates.push_back({below(random, 3), draw(random, count, distinct)});
            }
        }
        updates.push_back({0, std::vector(40, -0.0F)});
        QCOMPARE(mismatch(updates, Quantiles::standard(), 20), "");
    }

    void stationMediansOnlyIfAskedFor()
    {
        const auto index = m_backend->createIndex(Quantiles::standard());
        const PackedBatch packed(withRowsDigits(randomUpdates(20, 4, 9, 100)));
        Results results;
        index->apply(packed.batch(), results);
        QCOMPARE(results.stationMedians.size(), 0U);
        for (const bool on : {true, false}) {
            index->findStationMedians(on);
            index->apply(packed.batch(), results);
            QCOMPARE(results.stationMedians.size(), on ? 20U : 0U);
            QCOMPARE(results.stationMedians.isWide(), results.values.isWide());
        }
    }

    void steadyFleetAllocatesNothing()
    {
        const auto index = m_backend->createIndex(Quantiles::standard());
        const WideUpdates updates = withRowsDigits(randomUpdates(200, 25, 1024, 1000));
        const auto play = [&] { inBatches(*index, updates, [](std::span<const WideUpdate>, const Results&) {}); };
        play();
        play();
        const Footprint before = index->footprint();
        QVERIFY(before.allocations > 0);
        QVERIFY(before.bytes >= index->size() * sizeof(EntryKey));
        play();
        QCOMPARE(index->footprint().allocations, before.allocations);
    }

    void residentKernelIsUsedOnlyIfAskedFor()
    {
        QFETCH_GLOBAL(const bool, resident);
        const auto index = m_backend->createIndex(Quantiles::standard());
        Results results;
        for (const WideUpdate& update : withRowsDigits(Updates(5, {3, {1, 2}}))) {
            index->apply(PackedBatch({&update, 1}).batch(), results);
        }
        QCOMPARE(index->residentUpdates(), resident ? 5U : 0U);
    }

    void malformedBatchChangesNothing()
    {
        const auto index = m_backend->createIndex(Quantiles::standard());
        const PackedBatch packed(withRowsDigits({{0, {1, 2, 3}}}));
        const Readings readings = packed.batch().readings;
        Results results;
        for (const UpdateHeader bad : {UpdateHeader{maxStations, 2, 1}, UpdateHeader{1, 2, 2}, UpdateHeader{1, 1, 1},
                                       UpdateHeader{1, 2, maxUpdateReadings + 1}}) {
            const std::vector<UpdateHeader> headers = {{0, 0, 2}, bad};
            QVERIFY_THROWS_EXCEPTION(std::invalid_argument, index->apply({headers, readings}, results));
            QCOMPARE(index->size(), 0U);
            QCOMPARE(index->width(), Width::Narrow);
        }
    }

private:
    static WideUpdates withRowsDigits(const Updates& updates)
    {
        QFETCH_GLOBAL(const Digits, digits);
        return withMoreDigits(updates, digits == Digits::Never    ? updates.size()
                                       : digits == Digits::Midway ? updates.size() / 2
                                                                  : 0);
    }

    template <class OnBatch>
    static void inBatches(SortedIndex& index, std::span<const WideUpdate> updates, OnBatch onBatch)
    {
        QFETCH_GLOBAL(const int, batchSize);
        Random random(5);
        Results results;
        while (!updates.empty()) {
            const std::size_t wanted = batchSize > 0 ? batchSize : 1 + below(random, 1U << below(random, 7));
            const auto part = updates.first(std::min(wanted, updates.size()));
            index.apply(PackedBatch(part).batch(), results);
            onBatch(part, results);
            updates = updates.subspan(part.size());
        }
    }

    QString mismatch(const Updates& updates, const Quantiles& levels = Quantiles::standard(), std::size_t stride = 1)
    {
        return wideMismatch(withRowsDigits(updates), levels, stride);
    }

    /// The first difference from the oracle, bit for bit, in a station's median, in every `stride`th result or in the
    /// final index.
    QString wideMismatch(const WideUpdates& updates, const Quantiles& levels, std::size_t stride = 1)
    {
        const auto index = m_backend->createIndex(levels);
        index->findStationMedians(true);
        Oracle oracle;
        std::size_t number = 0;
        QString problem;
        inBatches(*index, updates, [&](std::span<const WideUpdate> part, const Results& results) {
            for (std::size_t i = 0; i < part.size(); ++i, ++number) {
                oracle.applyWide(part[i]);
                if (!isStationMedian(results.stationMedians.value(i), part[i].readings,
                                     m_backend->info().onGpu && part.size() <= mostAlone)) {
                    problem = QString("wrong median of update %1").arg(number);
                }
                if (number % stride != 0 || !problem.isEmpty()) {
                    continue;
                }
                const std::vector<Entry> entries = oracle.entries();
                const std::vector<double> values = results.quantiles(i).values();
                const bool right = entries.empty()
                                       ? std::ranges::all_of(values, [](double value) { return std::isnan(value); })
                                       : std::ranges::equal(values, Oracle::wideQuantiles(entries, levels), sameBits);
                if (!right || results.counts[i] != entries.size()) {
                    problem = QString("wrong result after update %1").arg(number);
                }
            }
        });
        const bool sameIndex = std::ranges::equal(index->entries(), oracle.entries(), [](Entry a, Entry b) {
            return sameBits(a.value, b.value) && a.station == b.station;
        });
        return problem.isEmpty() && !sameIndex ? "wrong final index" : problem;
    }

    std::unique_ptr<Backend> m_backend;
};

QTEST_APPLESS_MAIN(IndexTest)
#include "index_test.moc"
