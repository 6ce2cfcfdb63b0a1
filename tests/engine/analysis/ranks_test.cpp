#include "engine/analysis/checks/fleet_ranks.h"
#include "engine/fleet/median_of.h"

#include <QTest>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <random>

using namespace tidemark;

class RanksTest : public QObject {
    Q_OBJECT

private slots:
    void medianIsThatOfSorting()
    {
        std::mt19937 random(1);
        const std::array<std::function<float()>, 4> kinds = {
            [&] { return static_cast<float>(random() % 3) - 1; },
            [&] { return std::normal_distribution<float>()(random); },
            [&] { return std::ldexp(random() % 2 == 0 ? 1.0F : -1.0F, static_cast<int>(random() % 276) - 149); },
            [&] { return random() % 2 == 0 ? std::numeric_limits<float>::max() : -std::numeric_limits<float>::max(); }};
        for (std::size_t round = 0; round < 4000; ++round) {
            std::vector<float> readings(1 + random() % (round % 7 == 0 ? 1000 : 9));
            std::ranges::generate(readings, kinds[round % kinds.size()]);
            const auto [low, high] = std::ranges::minmax(readings);
            const float median = narrowed(medianOf(readings, widened(low), widened(high)));
            std::ranges::sort(readings);
            QCOMPARE(std::bit_cast<std::uint32_t>(median), std::bit_cast<std::uint32_t>(readings[readings.size() / 2]));
        }
    }

    void medianOfDoublesIsThatOfSorting()
    {
        std::mt19937 random(3);
        for (int round = 0; round < 1000; ++round) {
            std::vector<double> readings(1 + random() % 40);
            std::ranges::generate(readings, [&] {
                const auto steps = static_cast<int>(random() % 3) - 1;
                return std::ldexp(steps, static_cast<int>(random() % 2098) - 1074);
            });
            const double median = medianOf(readings);
            std::ranges::sort(readings);
            QCOMPARE(std::bit_cast<std::uint64_t>(median), std::bit_cast<std::uint64_t>(readings[readings.size() / 2]));
        }
    }

    void ranksAreThoseOfASortedList()
    {
        std::mt19937 random(2);
        FleetRanks ranks;
        std::vector<double> sorted;
        for (int round = 0; round < 20'000; ++round) {
            if (!sorted.empty() && random() % 10 < (round < 10'000 ? 3U : 8U)) {
                const auto gone = sorted.begin() + static_cast<std::ptrdiff_t>(random() % sorted.size());
                ranks.erase(*gone);
                sorted.erase(gone);
                continue;
            }
            const auto value = static_cast<double>(random() % 4 == 0 ? 50 : random() % 900);
            ranks.insert(value);
            sorted.insert(std::ranges::upper_bound(sorted, value), value);
            const auto [first, last] = std::ranges::equal_range(sorted, value);
            const auto twiceBelow = static_cast<double>((first - sorted.begin()) + (last - sorted.begin()));
            const std::size_t rank = random() % sorted.size();
            QCOMPARE(ranks.size(), sorted.size());
            QCOMPARE(ranks.at(rank), sorted[rank]);
            QCOMPARE(ranks.percentileOf(value),
                     static_cast<float>(50 * twiceBelow / static_cast<double>(sorted.size())));
        }
    }
};

QTEST_APPLESS_MAIN(RanksTest)
#include "ranks_test.moc"
