#include "engine/index/backend.h"
#include "tests/support/oracle.h"

#include <QTest>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <random>

using namespace tidemark;
using namespace tidemark::test;

namespace {

using Updates = std::vector<PlainUpdate>;
using Random = std::mt19937;

const Quantiles& levels()
{
    static const Quantiles sixteen = Quantiles::parse("100,0,50,0.1,1,5,10,25,33.3,49.9,60,75,90,95,99,99.9");
    return sixteen;
}

std::uint32_t below(Random& random, std::uint32_t limit)
{
    return static_cast<std::uint32_t>(random() % limit);
}

/// The stations take turns. `reading` gets the update's number and a random number from 0 up to 1.
Updates rounds(std::uint32_t count, std::uint32_t stations, std::uint32_t longest,
               const std::function<float(std::uint32_t, float)>& reading)
{
    Random random(11);
    Updates updates(count);
    for (std::uint32_t i = 0; i < count; ++i) {
        updates[i] = {i % stations, std::vector<float>(below(random, longest + 1))};
        for (float& value : updates[i].readings) {
            value = reading(i, static_cast<float>(below(random, 1U << 24)) / (1U << 24));
        }
    }
    return updates;
}

float uniform(std::uint32_t /*update*/, float chance)
{
    return 100 * chance - 20;
}

/// In the wide row, the index widens after a quarter of the updates.
std::vector<WideUpdate> withRowsDigits(const Updates& updates)
{
    QFETCH_GLOBAL(const bool, wide);
    return withMoreDigits(updates, wide ? updates.size() / 4 : updates.size());
}

void applyTo(SortedIndex& index, std::span<const WideUpdate> updates, Results& results)
{
    index.apply(PackedBatch(updates).batch(), results);
}

/// One way to put updates through an index.
struct Schedule {
    unsigned threads = 1;
    /// 0 stands for a size that changes from batch to batch.
    std::size_t batchSize = 1;
    /// Whether each batch is followed by a fold, which recentres the slices.
    bool finishes = false;
};

struct Outcome {
    std::vector<double> values;
    std::vector<Entry> entries;
};

Outcome play(std::span<const WideUpdate> updates, const Schedule& schedule)
{
    const auto index = openBackend(BackendChoice::Cpu, {.cpuThreads = schedule.threads})->createIndex(levels());
    Random random(5);
    Results results;
    Outcome outcome;
    while (!updates.empty()) {
        const std::size_t wanted =
            schedule.batchSize > 0 ? schedule.batchSize : 1 + below(random, 1U << below(random, 9));
        const auto part = updates.first(std::min(wanted, updates.size()));
        applyTo(*index, part, results);
        std::ranges::copy(results.values.view().values(), std::back_inserter(outcome.values));
        if (schedule.finishes) {
            index->finish();
        }
        updates = updates.subspan(part.size());
    }
    outcome.entries = index->entries();
    return outcome;
}

/// Describes the first difference from the oracle, or between schedules; empty if there is none. The oracle is slow, so
/// it checks only every `stride`th result and the final index.
QString mismatch(const Updates& plain, std::size_t stride = 1)
{
    const std::vector<WideUpdate> updates = withRowsDigits(plain);
    const Outcome first = play(updates, {});
    Oracle oracle;
    for (std::size_t i = 0; i < updates.size(); ++i) {
        oracle.applyWide(updates[i]);
        if (i % stride == stride - 1) {
            const auto values = std::span(first.values).subspan(i * levels().size(), levels().size());
            const std::vector<double> expected = Oracle::wideQuantiles(oracle.entries(), levels());
            if (expected.empty() ? !std::isnan(values[0]) : !std::ranges::equal(values, expected)) {
                return QString("wrong result after update %1").arg(i);
            }
        }
    }
    if (first.entries != oracle.entries()) {
        return "wrong final index";
    }
    for (const Schedule schedule : {Schedule{2, 0}, Schedule{3, 7, true}, Schedule{16, 100'000}, Schedule{0, 300},
                                    Schedule{1, 40}, Schedule{5, 1}}) {
        const Outcome other = play(updates, schedule);
        if (other.entries != first.entries ||
            !std::ranges::equal(std::as_bytes(std::span(other.values)), std::as_bytes(std::span(first.values)))) {
            return QString("%1 threads and batches of %2 differ").arg(schedule.threads).arg(schedule.batchSize);
        }
    }
    return {};
}

} // namespace

class CpuIndexTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<bool>("wide");
        QTest::newRow("narrow") << false;
        QTest::newRow("wide") << true;
    }

    void ranksStayInSlices() { QCOMPARE(mismatch(rounds(500, 40, 100, uniform)), ""); }

    void ranksLeaveSlices_data()
    {
        QTest::addColumn<float>("direction");
        QTest::addRow("rising") << 1.0F;
        QTest::addRow("falling") << -1.0F;
    }

    void ranksLeaveSlices()
    {
        QFETCH(const float, direction);
        const auto drifting = [direction](std::uint32_t i, float chance) {
            return direction * (static_cast<float>(i) + chance);
        };
        QCOMPARE(mismatch(rounds(600, 150, 30, drifting)), "");
    }

    void ranksJumpFarPastSlices()
    {
        const auto leaping = [](std::uint32_t i, float chance) { return static_cast<float>(i * i % 7) + chance; };
        QCOMPARE(mismatch(rounds(200, 4, 1200, leaping)), "");
    }

    void sliceOverflows()
    {
        Updates updates = rounds(20, 20, 200, uniform);
        for (const PlainUpdate& crowd : rounds(12, 2, 8000, [](std::uint32_t, float x) { return 30 + x / 100; })) {
            updates.push_back(crowd);
        }
        QCOMPARE(mismatch(updates), "");
    }

    void slicesWidenAndNarrowAgain()
    {
        const auto settling = [](std::uint32_t i, float chance) {
            return chance + (i < 900 ? static_cast<float>(i) / 50 : 18);
        };
        QCOMPARE(mismatch(rounds(4500, 300, 200, settling), 149), "");
    }

    void tiesAtSliceBounds_data()
    {
        QTest::addColumn<int>("distinct");
        for (const int distinct : {1, 2, 9, 150}) {
            QTest::addRow("%d values", distinct) << distinct;
        }
    }

    void tiesAtSliceBounds()
    {
        QFETCH(const int, distinct);
        const auto tied = [distinct](std::uint32_t i, float chance) {
            return std::floor(chance * static_cast<float>(distinct)) + std::floor(static_cast<float>(i) / 90);
        };
        QCOMPARE(mismatch(rounds(300, 30, 200, tied)), "");
    }

    void extremesAtSliceBounds()
    {
        using Limits = std::numeric_limits<float>;
        const auto extreme = [](std::uint32_t, float chance) {
            return chance < 0.3F ? Limits::lowest() : chance < 0.7F ? chance - 0.5F : Limits::max();
        };
        QCOMPARE(mismatch(rounds(100, 10, 200, extreme)), "");
    }

    void emptiesAndRefills()
    {
        Updates updates;
        for (const std::uint32_t longest : {400, 0, 2, 0, 900, 0, 30}) {
            std::ranges::copy(rounds(24, 12, longest, uniform), std::back_inserter(updates));
        }
        QCOMPARE(mismatch(updates), "");
    }

    void severalPassesOfShortUpdates() { QCOMPARE(mismatch(rounds(5000, 70, 3, uniform)), ""); }

    void foldsOfManyRanges_data()
    {
        QTest::addColumn<int>("kind");
        QTest::addRow("uniform") << 0;
        QTest::addRow("clustered") << 1;
        QTest::addRow("all equal") << 2;
        QTest::addRow("five values") << 3;
        QTest::addRow("every exponent") << 4;
    }

    void foldsOfManyRanges()
    {
        QFETCH(const int, kind);
        const auto reading = [kind](std::uint32_t i, float chance) {
            const float kinds[] = {uniform(i, chance), static_cast<float>(i % 60 * 37 % 60) + chance / 10, 7,
                                   std::floor(chance * 5), std::exp2(200 * chance - 100) * (i % 2 == 0 ? 1.0F : -1.0F)};
            return kinds[kind];
        };
        QCOMPARE(mismatch(rounds(200, 60, 4000, reading), 47), "");
    }

    void identicalKeysLongerThanARange()
    {
        Updates updates = rounds(8, 8, 9000, uniform);
        for (const std::size_t count : {90'000, 60'000, 1, 120'000, 0, 70'000}) {
            updates.push_back({static_cast<StationId>(3 + updates.size() % 2), std::vector(count, 30.0F)});
        }
        QCOMPARE(mismatch(updates), "");
    }

    void longUpdatesOnSeveralThreads()
    {
        const auto mixed = [](std::uint32_t i, float chance) { return i % 2 == 0 ? chance : std::floor(3 * chance); };
        QCOMPARE(mismatch(rounds(6, 2, 400'000, mixed)), "");
    }

    /// Ranks move too fast for the slices, so long batches go to passes, until the data settle and the slices return.
    void passesTakeOverAndHandBack_data()
    {
        QTest::addColumn<float>("spread");
        QTest::addRow("distinct") << 1.0F;
        QTest::addRow("identical keys") << 0.0F;
    }

    void passesTakeOverAndHandBack()
    {
        QFETCH(const float, spread);
        const auto settling = [spread](std::uint32_t i, float chance) {
            return (i < 1500 ? static_cast<float>(i * i % 53) : 0) + spread * chance;
        };
        QCOMPARE(mismatch(rounds(2400, 23, 900, settling), 31), "");
    }

    /// With all readings equal no slice fails, so only the limit on pending readings keeps the fold within its arrays.
    void longestUpdatesPileUp()
    {
        const auto index = openBackend(BackendChoice::Cpu, {.cpuThreads = 2})->createIndex(levels());
        QFETCH_GLOBAL(const bool, wide);
        if (wide) {
            index->widen();
        }
        constexpr StationId stations = 13;
        const std::vector readings(maxUpdateReadings, 4.0F);
        Results results;
        for (StationId station = 0; station < stations; ++station) {
            const UpdateHeader update{station, 0, maxUpdateReadings};
            index->apply({{&update, 1}, readings}, results);
            QCOMPARE(results.values.view().values(), std::vector(levels().size(), 4.0));
        }
        std::size_t at = 0;
        const auto inPlace = [&](Entry entry) { return entry == Entry{4, static_cast<StationId>(at++ >> 20)}; };
        QVERIFY(std::ranges::all_of(index->entries(), inPlace));
        QCOMPARE(at, std::size_t{stations} * maxUpdateReadings);
    }

    void foldsAllocateNothing()
    {
        const auto index = openBackend(BackendChoice::Cpu)->createIndex(levels());
        Results results;
        const auto playRounds = [&](const Updates& updates) {
            for (const WideUpdate& update : withRowsDigits(updates)) {
                applyTo(*index, {&update, 1}, results);
            }
        };
        playRounds(rounds(400, 100, 500, uniform));
        playRounds(rounds(400, 100, 500, uniform));
        const std::size_t allocations = index->footprint().allocations;
        playRounds(rounds(400, 100, 500, [](std::uint32_t i, float x) { return static_cast<float>(i) + x; }));
        index->finish();
        QCOMPARE(index->footprint().allocations, allocations);
    }
};

QTEST_APPLESS_MAIN(CpuIndexTest)
#include "cpu_index_test.moc"
