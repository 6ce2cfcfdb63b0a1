// What a reader sees of the CPU's index within a batch, against a plain sorted array.

#include "engine/index/backend.h"
#include "engine/index/cpu/look_ups/host_reader.h"
#include "engine/index/cpu/look_ups/learnt_quantiles.h"
#include "engine/index/entry_key.h"
#include "tests/support/oracle.h"

#include <QTest>

#include <random>
#include <utility>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// The sum in units of 2^-82. The readings here are multiples of that, and below 2^20.
__int128_t scaled(const FixedPointSum& sum)
{
    constexpr std::size_t lowest = (1074 - 82) / 32;
    __uint128_t total = 0;
    std::int64_t carry = 0;
    for (std::size_t at = 0; at < lowest + 4; ++at) {
        carry += sum.digits()[at];
        total |= at < lowest ? 0 : __uint128_t{static_cast<std::uint32_t>(carry)} << 32 * (at - lowest);
        carry >>= 32;
    }
    return static_cast<__int128_t>(total);
}

enum class Questions { Steady, Wandering, Rare };

/// Asks after each update, and counts the wrong answers.
class Examiner final : public HostReader {
public:
    Examiner(std::span<const WideUpdate> updates, Questions questions) : m_updates(updates), m_questions(questions) {}

    void read(HostView& view) override
    {
        keep(m_updates[m_next++]);
        wrong += view.count() != m_held.size() ? 1 : 0;
        if (m_held.empty() || (m_questions == Questions::Rare && m_random() % 16 != 0)) {
            return;
        }
        const std::size_t count = m_held.size();
        if (m_questions == Questions::Wandering) {
            ask(view, static_cast<std::uint32_t>(m_random() % count), m_random() % 32 == 0);
            return;
        }
        for (const std::size_t rank : {count / 2, std::size_t{0}, count / 3, count - 1}) {
            ask(view, static_cast<std::uint32_t>(rank), rank != count / 2);
        }
    }

    std::size_t wrong = 0;
    std::size_t asked = 0;

private:
    void keep(const WideUpdate& update)
    {
        std::erase_if(m_held, [&](const auto& one) { return one.second == update.station; });
        const auto kept = std::ssize(m_held);
        for (const double reading : update.readings) {
            m_held.emplace_back(reading, update.station);
        }
        std::sort(m_held.begin() + kept, m_held.end());
        std::ranges::inplace_merge(m_held, m_held.begin() + kept);
    }

    void ask(HostView& view, std::uint32_t rank, bool withSum)
    {
        ++asked;
        const auto [value, station] = m_held[rank];
        const std::uint64_t key = view.valueKeyAt(rank);
        const double found = view.width() == Width::Wide
                                 ? valueOf(keyOf<WideKey>(key, 0))
                                 : widened(valueOf(keyOf<EntryKey>(static_cast<std::uint32_t>(key), 0)));
        wrong += found != value || view.stationAt(rank) != station ? 1 : 0;
        for (const double limit : {value, std::nextafter(value, HUGE_VAL)}) {
            const auto below = std::ranges::lower_bound(m_held, std::pair(limit, StationId{0})) - m_held.begin();
            wrong += std::cmp_not_equal(view.countBelow(limit), below) ? 1 : 0;
        }
        if (withSum) {
            __int128_t sum = 0;
            for (std::size_t i = 0; i <= rank; ++i) {
                sum += static_cast<__int128_t>(m_held[i].first * 0x1p82);
            }
            wrong += scaled(view.sumOfLeast(rank + 1)) != sum ? 1 : 0;
        }
    }

    std::span<const WideUpdate> m_updates;
    Questions m_questions;
    std::size_t m_next = 0;
    std::vector<std::pair<double, StationId>> m_held;
    std::mt19937 m_random{2};
};

/// The readings take this many values, which all move by `drift` at each update. Those of the last third need float64.
std::vector<WideUpdate> updatesWith(int values, double drift)
{
    std::mt19937 random(1);
    std::vector<WideUpdate> updates(600);
    for (std::size_t i = 0; i < updates.size(); ++i) {
        updates[i].station = static_cast<StationId>(i < 3 ? 0 : random() % 200);
        updates[i].readings.resize(i == 1 || random() % 16 == 0 ? 0 : random() % 200);
        for (double& reading : updates[i].readings) {
            reading = (static_cast<double>(random() % values) / values - 0.25) * 100 + drift * static_cast<double>(i);
            reading = std::abs(reading) < 1e-3 ? 0 : reading;
            reading = i < 400 ? widened(narrowed(reading)) : reading;
        }
    }
    return updates;
}

} // namespace

class LookUpsTest : public QObject {
    Q_OBJECT

private slots:
    void everyAnswerIsExact_data()
    {
        QTest::addColumn<int>("values");
        QTest::addColumn<double>("drift");
        QTest::addColumn<int>("batchSize");
        for (const int batchSize : {1, 200}) {
            QTest::addRow("uniform/%d", batchSize) << 999'983 << 0.0 << batchSize;
            QTest::addRow("some ties/%d", batchSize) << 3001 << 0.0 << batchSize;
            QTest::addRow("heavy ties/%d", batchSize) << 3 << 0.0 << batchSize;
            QTest::addRow("drifting/%d", batchSize) << 999'983 << 40.0 << batchSize;
        }
    }

    void everyAnswerIsExact()
    {
        QFETCH(const int, values);
        QFETCH(const double, drift);
        QFETCH(const int, batchSize);
        const std::vector<WideUpdate> updates = updatesWith(values, drift);
        for (const Questions questions : {Questions::Steady, Questions::Wandering, Questions::Rare}) {
            const auto index = openBackend(BackendChoice::Cpu)->createIndex(Quantiles::parse("50,90"));
            Examiner examiner(updates, questions);
            Oracle oracle;
            Results results;
            for (std::size_t done = 0; done < updates.size(); done += batchSize) {
                index->apply(PackedBatch(std::span(updates).subspan(done, batchSize)).batch(), results,
                             {.host = &examiner});
            }
            for (const WideUpdate& update : updates) {
                oracle.applyWide(update);
            }
            QCOMPARE(examiner.wrong, 0U);
            QVERIFY(examiner.asked > 50);
            QVERIFY(index->entries() == oracle.entries());
        }
    }

    void everyAnswerIsExactWhileWindowsSlide()
    {
        std::vector<WideUpdate> added = updatesWith(3001, 0.5);
        for (WideUpdate& update : added) {
            update.readings.resize(std::min<std::size_t>(update.readings.size(), 1 + update.station % 9));
            update.station %= 5;
        }
        const std::vector<WideUpdate> updates = asSlidingWindows(added, 60);
        for (const Questions questions : {Questions::Steady, Questions::Wandering, Questions::Rare}) {
            const auto index = openBackend(BackendChoice::Cpu)->createIndex(Quantiles::parse("50,90"));
            Examiner examiner(updates, questions);
            Results results;
            for (std::size_t done = 0; done < updates.size(); done += 50) {
                const auto part = std::span(updates).subspan(done, std::min<std::size_t>(50, updates.size() - done));
                index->apply(PackedBatch(part).batch(), results, {.host = &examiner});
            }
            QCOMPARE(examiner.wrong, 0U);
            QVERIFY(examiner.asked > 50);
        }
    }

    void quantilesThatComeAndGoChangeNoResult()
    {
        const std::vector<WideUpdate> updates = updatesWith(999'983, 40);
        const PackedBatch packed{std::span(updates).first(400)};
        const auto backend = openBackend(BackendChoice::Cpu);
        const auto read = backend->createIndex(Quantiles::parse("90,10"));
        const auto plain = backend->createIndex(Quantiles::parse("90,10"));
        std::vector<WideUpdate> twice(updates.begin(), updates.begin() + 400);
        twice.insert(twice.end(), updates.begin(), updates.begin() + 400);
        Examiner examiner(twice, Questions::Steady);
        Results results;
        Results expected;
        for (int round = 0; round < 16; ++round) {
            read->apply(packed.batch(), results, {.host = round < 2 ? &examiner : nullptr});
            plain->apply(packed.batch(), expected);
            QVERIFY(results.values.view().subspan(8, 792).values() == expected.values.view().subspan(8, 792).values());
        }
        QCOMPARE(examiner.wrong, 0U);
    }

    void aRankThatKeepsItsShareIsLearntAndForgotten()
    {
        LearntQuantiles quantiles(Quantiles::parse("99"));
        std::array<LevelGuess, 5> guesses;
        for (std::uint32_t held = 500'000; held < 500'000 + 37 * 200; held += 37) {
            const std::array ranks = {held / 2, held - 1, 0U, held / 8, held / 2 + held % 2 * 5};
            for (std::size_t i = 0; i < ranks.size(); ++i) {
                guesses[i].note(ranks[i], held);
            }
        }
        for (LevelGuess& guess : guesses) {
            const std::optional<std::uint32_t> level = guess.take();
            QVERIFY(!level || (quantiles.add(*level) && !quantiles.add(*level)));
        }
        QVERIFY(quantiles.all() == Quantiles::parse("99,50,100,0,12.5"));

        QVERIFY(!quantiles.age(3000));
        QVERIFY(quantiles.use(0, 1000) == 3U && !quantiles.use(7, 1000));
        QVERIFY(quantiles.age(3000));
        QVERIFY(quantiles.all() == Quantiles::parse("99,0"));
    }
};

QTEST_GUILESS_MAIN(LookUpsTest)
#include "look_ups_test.moc"
