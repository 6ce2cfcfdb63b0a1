#include "tests/support/oracle.h"
#include "tests/support/test_setup.h"

#include <cmath>
#include <cstring>
#include <random>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// What the updates of a test are drawn from.
struct Shape {
    std::uint32_t variables = 1;
    /// A station whose number is a multiple of groups + 1 is in none.
    std::uint32_t groups = 0;
    std::uint32_t stations = 1;
    std::uint32_t shortest = 0;
    std::uint32_t longest = 1;
    std::size_t updates = 0;
    /// How many different readings there are.
    std::uint32_t values = 100'000;
    /// The whole fleet's station ids are multiples of this.
    StationId idStep = 1;

    ChannelId channels() const { return variables * (groups + 1); }
};

/// Each update's station is a series: its station times the number of variables, plus its variable.
std::vector<PlainUpdate> draw(const Shape& shape, unsigned seed)
{
    std::mt19937 random(seed);
    std::vector<PlainUpdate> updates(shape.updates);
    for (PlainUpdate& update : updates) {
        update.station = static_cast<StationId>(random()) % (shape.stations * shape.variables);
        update.readings.resize(shape.shortest + random() % (shape.longest - shape.shortest + 1));
        for (float& reading : update.readings) {
            reading = static_cast<float>(static_cast<int>(random() % shape.values) - 2) / -10;
        }
    }
    return updates;
}

/// One channel's share of a batch.
struct Part {
    std::vector<UpdateHeader> headers;
    std::vector<const WideUpdate*> updates;
    Results results;
};

std::map<ChannelId, Part> divide(const Shape& shape, std::span<const WideUpdate> updates, const Batch& batch)
{
    std::map<ChannelId, Part> parts;
    for (std::size_t i = 0; i < updates.size(); ++i) {
        const auto add = [&](std::uint32_t group, StationId station) {
            Part& part = parts[group * shape.variables + updates[i].station % shape.variables];
            part.headers.push_back({station, batch.updates[i].offset, batch.updates[i].count});
            part.updates.push_back(&updates[i]);
        };
        const StationId station = updates[i].station / shape.variables;
        add(0, station * shape.idStep);
        if (const std::uint32_t group = station % (shape.groups + 1); group > 0) {
            add(group, station / (shape.groups + 1));
        }
    }
    return parts;
}

/// Nothing if all are NaN.
std::vector<double> numbersIn(Readings readings)
{
    const std::vector<double> values = readings.values();
    return std::ranges::all_of(values, [](double value) { return std::isnan(value); }) ? std::vector<double>() : values;
}

std::vector<double> medianOf(std::vector<double> readings)
{
    std::ranges::sort(readings);
    return readings.empty() ? readings : std::vector{readings[readings.size() / 2]};
}

} // namespace

class ChannelIndexTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<bool>("onGpu");
        QTest::addColumn<int>("batchSize");
        QTest::addColumn<bool>("widens");
        for (const bool onGpu : {false, true}) {
            const char* const backend = onGpu ? "cuda" : "cpu";
            QTest::addRow("%s/1", backend) << onGpu << 1 << false;
            QTest::addRow("%s/60/widening", backend) << onGpu << 60 << true;
            QTest::addRow("%s/100000", backend) << onGpu << 100'000 << false;
            QTest::addRow("%s/100000/widening", backend) << onGpu << 100'000 << true;
        }
    }

    void init()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        open({.cpuThreads = 3});
    }

    void randomFleets()
    {
        const Shape shape{.variables = 3, .groups = 4, .stations = 20, .longest = 60, .updates = 700};
        play(shape, drawn(shape, 1));
    }

    void tiesAndEmptyChannels()
    {
        const Shape shape{.variables = 2, .groups = 3, .stations = 6, .longest = 2, .updates = 1500, .values = 4};
        m_index->findStationMedians(m_findsMedians = false);
        play(shape, drawn(shape, 2));
    }

    void equalRunsAcrossTiles()
    {
        const Shape shape{.groups = 2, .stations = 6, .longest = 3000, .updates = 40, .values = 3};
        play(shape, drawn(shape, 3));
    }

    void moreUpdatesInAChannelThanAPassTakes()
    {
        const Shape shape{.variables = 2, .groups = 2, .stations = 30, .longest = 4, .updates = 13'000};
        play(shape, drawn(shape, 4));
    }

    /// The whole fleet's channel has several groups of tiles, and grows out of the room that small channels share.
    void longUpdates()
    {
        const Shape shape{.groups = 1, .stations = 6, .longest = 40'000, .updates = 14};
        play(shape, drawn(shape, 5));
    }

    void eachChannelHasAllStationIds()
    {
        const Shape shape{.variables = 3, .groups = 1, .stations = 4, .longest = 5, .updates = 60, .idStep = 333'333};
        play(shape, drawn(shape, 6));
    }

    void slidingWindows()
    {
        const Shape shape{.variables = 2, .groups = 2, .stations = 12, .longest = 70, .updates = 400};
        play(shape, asSlidingWindows(drawn(shape, 7), 300));
    }

    void fewReadingsAtOnce()
    {
        const Shape shape{.variables = 2, .groups = 3, .stations = 12, .longest = 150, .updates = 300};
        m_index->limitReadingsAtOnce(100);
        play(shape, drawn(shape, 8));
        m_index->limitReadingsAtOnce(2000);
        play(shape, drawn(shape, 9));
    }

    void readingsInOrdinaryMemory()
    {
        const Shape shape{.variables = 2, .groups = 2, .stations = 8, .longest = 300, .updates = 150};
        m_pins = false;
        play(shape, drawn(shape, 10));
    }

    void clearingLeavesTheOtherChannels()
    {
        const Shape large{.groups = 2, .stations = 3, .shortest = 30'000, .longest = 30'000, .updates = 6};
        play(large, drawn(large, 11));
        const std::size_t bytes = m_index->footprint().bytes;
        for (const ChannelId channel : {0, 2, 500}) {
            m_index->clear(channel);
            m_oracles.erase(channel);
        }
        QVERIFY(m_index->footprint().bytes < bytes);
        compareChannels(4);
        const Shape small{.groups = 2, .stations = 9, .longest = 20, .updates = 15};
        play(small, drawn(small, 12));
    }

    void aMalformedPartChangesNothing()
    {
        const std::vector readings = {1.0F, 2.0F};
        const UpdateHeader good{0, 0, 2};
        const UpdateHeader outside{0, 1, 2};
        std::array<Results, 2> results;
        const std::array parts = {ChannelWork{0, {{&good, 1}, readings}, results.data()},
                                  ChannelWork{1, {{&outside, 1}, readings}, &results[1]}};
        QVERIFY_THROWS_EXCEPTION(std::invalid_argument, m_index->apply(parts));
        compareChannels(2);
    }

    void aPartMayHaveNoReadingsOrNoUpdates()
    {
        const std::vector readings = {1.0F, 2.0F};
        const UpdateHeader update{0, 0, 2};
        const UpdateHeader withdrawal{0, 7, 0};
        std::array<Results, 3> results;
        m_index->apply({});
        m_index->apply(std::array{ChannelWork{0, {{&update, 1}, readings}, &results[2]}});
        m_index->apply(std::array{ChannelWork{0, {{&withdrawal, 1}, {}}, results.data()},
                                  ChannelWork{1, {{&update, 1}, readings}, &results[1]},
                                  ChannelWork{2, {}, &results[2]}});
        QCOMPARE(results[0].counts, std::vector{0U});
        QCOMPARE(numbersIn(results[1].quantiles(0)), (std::vector<double>{2, 1, 1, 2, 2}));
        QVERIFY(results[2].counts.empty());
    }

    void memoryFollowsTheReadings()
    {
        QFETCH_GLOBAL(const int, batchSize);
        if (batchSize == 1) {
            return;
        }
        const Shape shape{.variables = 5, .groups = 4000, .stations = 4000, .shortest = 1, .updates = 300};
        play(shape, drawn(shape, 13));
        const std::size_t bytes = m_index->footprint().bytes;
        const std::vector readings = {1.0F, 2.0F, 3.0F};
        const UpdateHeader update{0, 0, 3};
        std::vector<Results> results(1000);
        std::vector<ChannelWork> parts(results.size());
        for (ChannelId channel = 0; channel < 10'000; ++channel) {
            parts[channel % 1000] = {shape.channels() + channel, {{&update, 1}, readings}, &results[channel % 1000]};
            if (channel % 1000 == 999) {
                m_index->apply(parts);
            }
        }
        QCOMPARE(m_index->valuesAt(shape.channels() + 4321, std::array{2U}), std::vector{3.0});
        QVERIFY(m_index->footprint().bytes - bytes < 10'000 * 500);
    }

    void aCapOnGpuMemoryHolds()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        if (!onGpu) {
            return;
        }
        constexpr std::size_t cap = 16 << 20;
        open({.gpuBytes = cap});
        const Shape shape{.variables = 8, .groups = 1, .stations = 4, .longest = 2000, .updates = 150};
        play(shape, drawn(shape, 14));
        const std::vector<float> readings(maxUpdateReadings);
        const UpdateHeader update{0, 0, maxUpdateReadings};
        Results results;
        QVERIFY_THROWS_EXCEPTION(GpuOutOfMemory,
                                 m_index->apply(std::array{ChannelWork{0, {{&update, 1}, readings}, &results}}));
        QVERIFY(m_index->footprint().bytes <= cap);
    }

private:
    void open(const BackendTuning& tuning)
    {
        QFETCH_GLOBAL(const bool, onGpu);
        m_index.reset();
        m_backend = openBackend(onGpu ? BackendChoice::Cuda : BackendChoice::Cpu, tuning);
        m_index = m_backend->createChannelIndex(m_quantiles);
        m_index->findStationMedians(m_findsMedians = true);
        m_pins = true;
        m_oracles.clear();
    }

    /// If the row widens, the middle third of the updates has readings that need float64.
    static std::vector<WideUpdate> drawn(const Shape& shape, unsigned seed)
    {
        QFETCH_GLOBAL(const bool, widens);
        const std::vector<PlainUpdate> plain = draw(shape, seed);
        std::vector<WideUpdate> updates = withMoreDigits(plain, plain.size());
        if (widens) {
            std::copy_n(withMoreDigits(plain, plain.size() / 3).begin(), 2 * plain.size() / 3, updates.begin());
        }
        return updates;
    }

    /// No batch has more than half of the updates, so that some meet an index that holds readings.
    void play(const Shape& shape, std::span<const WideUpdate> updates)
    {
        QFETCH_GLOBAL(const int, batchSize);
        QFETCH_GLOBAL(const bool, widens);
        const std::size_t most = std::min<std::size_t>(batchSize, updates.size() / (widens ? 3 : 2));
        for (std::size_t done = 0; done < updates.size() && !QTest::currentTestFailed(); done += most) {
            applyBatch(shape, updates.subspan(done, std::min(most, updates.size() - done)));
        }
        compareChannels(std::min(shape.channels() + 1, 50U));
    }

    void applyBatch(const Shape& shape, std::span<const WideUpdate> updates)
    {
        const PackedBatch packed(updates);
        Batch batch = packed.batch();
        const std::span<const char> bytes = batch.readings.bytes();
        const BatchMemory memory = m_backend->allocateReadings(bytes.size() / sizeof(float) + 1);
        if (m_pins) {
            std::ranges::copy(bytes, reinterpret_cast<char*>(memory.get()));
            batch.readings = {memory.get(), batch.readings.size(), batch.readings.width()};
        }
        std::map<ChannelId, Part> parts = divide(shape, updates, batch);
        std::vector<ChannelWork> work;
        work.reserve(parts.size());
        for (auto& [channel, part] : parts) {
            work.push_back({channel, {part.headers, batch.readings, batch.windows}, &part.results});
        }
        m_index->apply(work);
        for (const auto& [channel, part] : parts) {
            comparePart(m_oracles[channel], part);
        }
    }

    void comparePart(Oracle& oracle, const Part& part) const
    {
        QCOMPARE(part.results.counts.size(), part.updates.size());
        QCOMPARE(part.results.stationMedians.size(), m_findsMedians ? part.updates.size() : 0);
        for (std::size_t i = 0; i < part.updates.size(); ++i) {
            oracle.applyWide({part.headers[i].station, part.updates[i]->readings});
            const std::vector<Entry> entries = oracle.entries();
            QCOMPARE(part.results.counts[i], entries.size());
            QCOMPARE(numbersIn(part.results.quantiles(i)), Oracle::wideQuantiles(entries, m_quantiles));
            if (m_findsMedians) {
                QCOMPARE(numbersIn(part.results.stationMedians.view().subspan(i, 1)),
                         medianOf(part.updates[i]->readings));
            }
        }
    }

    void compareChannels(ChannelId count)
    {
        for (ChannelId channel = 0; channel < count; ++channel) {
            const std::vector<Entry> entries = m_oracles[channel].entries();
            QCOMPARE(m_index->size(channel), entries.size());
            SortedColumns columns;
            m_index->copyTo(channel, columns);
            QVERIFY(columns.entries() == entries);
            QCOMPARE(m_index->countBelow(channel, std::array{1e300}), std::vector{m_index->size(channel)});
            if (const std::uint32_t rank = m_index->size(channel) / 3; !entries.empty()) {
                const double value = entries[rank].value;
                QCOMPARE(m_index->valuesAt(channel, std::array{rank}), std::vector{value});
                QCOMPARE(m_index->countBelow(channel, std::array{value}).at(0),
                         std::ranges::find(entries, value, &Entry::value) - entries.begin());
            }
        }
    }

    const Quantiles m_quantiles = Quantiles::parse("50,0,25,99,100");
    std::unique_ptr<Backend> m_backend;
    std::unique_ptr<ChannelIndex> m_index;
    std::map<ChannelId, Oracle> m_oracles;
    bool m_findsMedians = true;
    /// Whether the readings lie in the memory that the backend reads fastest.
    bool m_pins = true;
};

QTEST_GUILESS_MAIN(ChannelIndexTest)
#include "channel_index_test.moc"
