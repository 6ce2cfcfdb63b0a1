#include "engine/analysis/checks/station_checks.h"
#include "engine/fleet/median_of.h"

#include <QTest>

#include <cmath>
#include <functional>
#include <random>
#include <set>

using namespace tidemark;
using namespace std::chrono_literals;

namespace {

/// One check's flags, as digits, for one station's values at these times.
std::string flagsOf(Check check, const std::string& limit, const std::vector<std::pair<Duration, float>>& values)
{
    StationChecks checks(CheckSettings::parse(limit.empty() ? std::vector<std::string>() : std::vector{limit}));
    std::vector<Alert> alerts;
    std::string flags;
    for (const auto& [time, value] : values) {
        flags += std::to_string(
            static_cast<int>(checks.update(0, "a", {Time(time), value, value, value}, {}, alerts)[check]));
    }
    return flags;
}

std::vector<std::pair<Duration, float>> every(Duration gap, const std::vector<float>& values)
{
    std::vector<std::pair<Duration, float>> timed;
    timed.reserve(values.size());
    for (const float value : values) {
        timed.emplace_back(gap * std::ssize(timed), value);
    }
    return timed;
}

/// "station check" for each alert on a fleet of 40 that reports hourly for 20 days. `noise` is standard normal.
std::set<std::string> alertsOnFleet(const std::function<double(StationId station, int hour, double noise)>& reading)
{
    StationChecks checks({});
    std::mt19937 random(7);
    std::normal_distribution<double> normal;
    std::vector<Alert> alerts;
    for (int hour = 0; hour < 480; ++hour) {
        for (StationId id = 0; id < 40; ++id) {
            const auto value = static_cast<float>(reading(id, hour, normal(random)));
            checks.update(id, std::to_string(id), {Time(hour * 1h), value, value, value}, {}, alerts);
        }
    }
    std::set<std::string> found;
    for (const Alert& alert : alerts) {
        found.insert(alert.cases.front().station + ' ' + alert.cause);
    }
    return found;
}

double pressure(StationId station, int hour, double noise)
{
    return 1013 + 15 * std::sin(hour / 17.0) + 0.05 * station + 0.2 * noise;
}

} // namespace

class ChecksTest : public QObject {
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
            const float median = medianOf(readings, low, high);
            std::ranges::sort(readings);
            QCOMPARE(std::bit_cast<std::uint32_t>(median), std::bit_cast<std::uint32_t>(readings[readings.size() / 2]));
        }
    }

    void ranksAreThoseOfASortedList()
    {
        std::mt19937 random(2);
        FleetRanks ranks;
        std::vector<float> sorted;
        for (int round = 0; round < 20'000; ++round) {
            if (!sorted.empty() && random() % 10 < (round < 10'000 ? 3U : 8U)) {
                const auto gone = sorted.begin() + static_cast<std::ptrdiff_t>(random() % sorted.size());
                ranks.erase(*gone);
                sorted.erase(gone);
                continue;
            }
            const auto value = static_cast<float>(random() % 4 == 0 ? 50 : random() % 900);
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

    void grossRange()
    {
        QCOMPARE(flagsOf(Check::GrossRange, "range=0,40,5,30", every(1h, {5, 30, 4, 40, -1, 41})), "113344");
        QCOMPARE(flagsOf(Check::GrossRange, "", every(1h, {5, 1e30F})), "22");
        StationChecks checks(CheckSettings::parse({"range=0,40"}));
        std::vector<Alert> alerts;
        QCOMPARE(checks.update(0, "a", {Time(), 20, 10, 99}, {}, alerts)[Check::GrossRange], Flag::Fail);
        QCOMPARE(alerts.at(0).message, "a reads 99, outside 0 to 40");
        QCOMPARE(checks.withdraw(0)[Check::GrossRange], Flag::Missing);
    }

    void spikeIsMeasuredFromTheMeanOfItsNeighbours()
    {
        // Each flag is that of the value before.
        QCOMPARE(flagsOf(Check::Spike, "spike=3,6", every(1h, {1, 1, 5, 1, 1, 8, 1, 1, 1})), "221313431");
        QCOMPARE(flagsOf(Check::Spike, "spike=3", {{0s, 1}, {0s, 9}, {0s, 1}}), "223");
    }

    void rateOfChangeAtAnySpacing()
    {
        QCOMPARE(flagsOf(Check::RateOfChange, "rate=2/1h", every(30min, {0, 1, 2.5, 2, 0})), "21313");
        QCOMPARE(flagsOf(Check::RateOfChange, "rate=10/s", every(100ms, {0, 0.9F, 2, 2.5})), "2131");
        QCOMPARE(flagsOf(Check::RateOfChange, "rate=1/1ms", every(250us, {0, 0.2F, 0.5})), "213");
        QCOMPARE(flagsOf(Check::RateOfChange, "rate=1/s", {{0s, 0}, {0s, 9}, {10s, 9}}), "221");
    }

    void flatLineAtAnySpacing()
    {
        QCOMPARE(flagsOf(Check::FlatLine, "flat=2h,4h", every(1h, {1, 2, 2, 2, 2, 2, 3})), "2113341");
        QCOMPARE(flagsOf(Check::FlatLine, "flat=20ms,40ms", every(10ms, {1, 2, 2, 2, 2, 2, 3})), "2113341");
        QCOMPARE(flagsOf(Check::FlatLine, "flat=2s,9s,0.5", every(1s, {1, 1.2F, 0.9F, 1.1F, 2})), "21331");
        // Each change is within the tolerance, but no three values are.
        QCOMPARE(flagsOf(Check::FlatLine, "flat=2s,9s,0.5", every(1s, {0, 0.4F, 0.8F, 1.2F, 1.6F})), "21111");
    }

    void aRepeatedReportIsNoFlatLine()
    {
        std::vector<std::pair<Duration, float>> repeated;
        std::vector<float> stuck;
        for (int i = 0; i < 400; ++i) {
            stuck.push_back(static_cast<float>(std::min(i, 100) % 7));
            repeated.emplace_back(std::min(i, 100) * 1h, stuck.back());
        }
        for (const char* const limit : {"", "flat=2h,4h"}) {
            QCOMPARE(flagsOf(Check::FlatLine, limit, repeated).find_first_of("34"), std::string::npos);
            QCOMPARE(flagsOf(Check::FlatLine, limit, every(1h, stuck)).back(), '4');
        }
    }

    void aStationThatReadsLowSteadilyIsFlagged()
    {
        QCOMPARE(alertsOnFleet(pressure), std::set<std::string>());
        QCOMPARE(alertsOnFleet([](StationId id, int hour, double noise) {
                     return pressure(id, hour, noise) - (id == 7 ? 10 : 0);
                 }),
                 std::set<std::string>{"7 outside"});
    }

    void geographyIsNoFault()
    {
        const auto sea = [](StationId id, double noise) { return (id < 2 ? 29 : 8 + 0.1 * id) + 0.1 * noise; };
        QCOMPARE(alertsOnFleet([&](StationId id, int /*hour*/, double noise) { return sea(id, noise); }),
                 std::set<std::string>());
        // A warm station that cools to the middle of the fleet has left its own place.
        QCOMPARE(alertsOnFleet([&](StationId id, int hour, double noise) {
                     return sea(id == 2 ? 0 : id, noise) - (id == 2 ? std::clamp(0.1 * (hour - 200), 0.0, 19.0) : 0);
                 }),
                 std::set<std::string>{"2 moved"});
    }

    void aFlagThatFlickersAlertsOnce()
    {
        StationChecks checks(CheckSettings::parse({"range=0,10"}));
        std::vector<Alert> alerts;
        for (const auto& [time, value] : every(1s, {11, 5, 11, 5, 5, 11, 5, 5, 5, 12})) {
            checks.update(0, "a", {Time(time), value, value, value}, {}, alerts);
        }
        QCOMPARE(alerts.size(), 2U);
        QCOMPARE(alerts.back().time(), Time(9s));
        QCOMPARE(checks.flagged(), 1U);
    }

    void aSuspectStationThatFailsAlertsAgain()
    {
        StationChecks checks(CheckSettings::parse({"range=-2,40,0,30"}));
        std::vector<Alert> alerts;
        for (const auto& [time, value] : every(1s, {10, 32, 99, 33, 99})) {
            checks.update(0, "a", {Time(time), value, value, value}, {}, alerts);
        }
        QCOMPARE(alerts.size(), 2U);
        QCOMPARE(alerts.back().cases.front(), (Alert::Case{Time(2s), "a", 99, 4}));
    }

    void silenceIsReportedOnceAndNotAfterAGoodbye()
    {
        StationChecks checks(CheckSettings::parse({"silent=10s"}));
        std::vector<Alert> alerts;
        checks.update(0, "a", {Time(0s), 1, 1, 1}, {}, alerts);
        checks.update(1, "b", {Time(0s), 1, 1, 1}, {}, alerts);
        checks.update(0, "a", {Time(5s), 1, 1, 1}, {}, alerts);
        checks.withdraw(1);
        QVERIFY(!checks.nextSilence(Time(15s), false));
        const std::optional<SilenceWatch::Silence> silence = checks.nextSilence(Time(99s), false);
        QVERIFY(silence);
        QCOMPARE(checks.alertOf(*silence, "a", false),
                 (Alert{"silent", false, "a has been silent for over 10 s", {{Time(15s), "a", 1, 9}}, "10s"}));
        QCOMPARE(checks.current(0)[Check::Silent], Flag::Missing);
        QVERIFY(!checks.nextSilence(Time(999s), false));
    }

    void badLimitsNameTheCause_data()
    {
        QTest::addColumn<QString>("cause");
        QTest::newRow("ranges=1,2") << "there are range, spike";
        QTest::newRow("range=2,1") << "low limit is above";
        QTest::newRow("range=0,9,1") << "wrong number";
        QTest::newRow("range=0,9,-1,5") << "must lie within";
        QTest::newRow("spike=nan") << "not a number";
        QTest::newRow("spike=-1") << "below 0";
        QTest::newRow("rate=2") << "rate=AMOUNT/TIME";
        QTest::newRow("rate=2/") << "rate=AMOUNT/TIME";
        QTest::newRow("rate=2/0s") << "rate=AMOUNT/TIME";
        QTest::newRow("flat=6h,3h") << "above the failing";
        QTest::newRow("silent") << "silent=TIME";
    }

    void badLimitsNameTheCause()
    {
        QFETCH(const QString, cause);
        try {
            CheckSettings::parse({QTest::currentDataTag()});
            QFAIL("it was accepted");
        } catch (const std::invalid_argument& error) {
            QVERIFY2(QString(error.what()).contains(cause), error.what());
        }
    }
};

QTEST_APPLESS_MAIN(ChecksTest)
#include "checks_test.moc"
