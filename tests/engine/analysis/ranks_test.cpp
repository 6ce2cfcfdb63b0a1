#include "engine/analysis/checks/fleet_ranks.h"
#include "engine/fleet/median_of.h"

#include <QTest>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <random>
#include <utility>

using namespace tidemark;

namespace {

using StandingFigures = std::array<double, 5>;

StandingFigures figuresOf(const Standing& standing)
{
    return {standing.percentile, standing.lowerQuartile, standing.middle, standing.upperQuartile, standing.isolation};
}

StandingFigures figuresAmong(const std::vector<double>& others, double median)
{
    const auto [first, last] = std::ranges::equal_range(others, median);
    const auto twiceBelow = static_cast<double>((first - others.begin()) + (last - others.begin()) + 1);
    const std::size_t count = others.size();
    const auto percentile = static_cast<float>(50 * twiceBelow / static_cast<double>(count + 1));
    if (count < 4) {
        return {percentile, 0, 0, 0, 0};
    }
    const double lower = others[(count - 1) / 4];
    const double upper = others[count - 1 - (count - 1) / 4];
    const std::size_t few = (count >= 50 ? 1 : 0) + count / 500;
    const bool isFarOut = std::max(lower - median, median - upper) > 3 * (upper - lower);
    return {percentile, lower, others[count / 2], upper,
            isFarOut ? std::max(others[few] - median, median - others[count - 1 - few]) : 0};
}

} // namespace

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

    void ranksAreThoseOfASortedList_data()
    {
        QTest::addColumn<unsigned>("values");
        QTest::addColumn<double>("drift");
        QTest::newRow("few ties") << 1'000'000U << 0.0;
        QTest::newRow("ties that fill a few leaves") << 60U << 0.0;
        QTest::newRow("ties that fill a node above the leaves") << 2U << 0.0;
        QTest::newRow("rising") << 20U << 0.125;
        QTest::newRow("falling") << 20U << -0.125;
    }

    /// The fleet twice grows to a tree of three levels, changes for a while, and leaves.
    void ranksAreThoseOfASortedList()
    {
        QFETCH(unsigned, values);
        QFETCH(double, drift);
        constexpr std::size_t stations = 6000;
        std::mt19937 random(2);
        FleetRanks ranks;
        std::vector<double> held(stations, NAN);
        std::vector<double> sorted;
        for (std::size_t turn = 0; turn < 10 * stations; ++turn) {
            const std::size_t round = turn / stations % 5;
            const double usual = static_cast<double>(random() % values) + drift * static_cast<double>(turn);
            const double median = round == 4 ? NAN : random() % 200 == 0 ? -1000 * (usual + 1) : usual;
            const auto id = static_cast<StationId>((round == 2 ? random() : turn) % stations);
            const double old = std::exchange(held[id], median);
            const Standing standing = ranks.set(id, median);
            if (!std::isnan(old)) {
                sorted.erase(std::ranges::lower_bound(sorted, old));
            }
            if (!std::isnan(median)) {
                QCOMPARE(figuresOf(standing), figuresAmong(sorted, median));
                sorted.insert(std::ranges::upper_bound(sorted, median), median);
            }
            QCOMPARE(ranks.percentileOf(id), standing.percentile);
        }
    }
};

QTEST_APPLESS_MAIN(RanksTest)
#include "ranks_test.moc"
