#include "tests/support/engine/checked_series.h"

#include <QTest>

#include <functional>
#include <random>
#include <set>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

/// "station check" for each alert on a fleet of 40 that reports hourly for 20 days. `noise` is standard normal.
std::set<std::string> alertsOnFleet(const std::function<double(StationId station, int hour, double noise)>& reading)
{
    StationChecks checks({});
    std::mt19937 random(7);
    std::normal_distribution<double> normal;
    std::vector<Alert> alerts;
    for (int hour = 0; hour < 480; ++hour) {
        for (StationId id = 0; id < 40; ++id) {
            const auto value = static_cast<double>(reading(id, hour, normal(random)));
            takeUpdate(checks, id, std::to_string(id), {Time(hour * 1h), value, value, value}, alerts);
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

/// Which stations of a fleet raise an alert, and when.
class ChecksTest : public QObject {
    Q_OBJECT

private slots:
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
            takeUpdate(checks, 0, "a", {Time(time), value, value, value}, alerts);
        }
        QCOMPARE(alerts.size(), 2U);
        QCOMPARE(alerts.back().time(), Time(9s));
        QCOMPARE(checks.silence().flagged(), 1U);
    }

    void aSuspectStationThatFailsAlertsAgain()
    {
        StationChecks checks(CheckSettings::parse({"range=-2,40,0,30"}));
        std::vector<Alert> alerts;
        for (const auto& [time, value] : every(1s, {10, 32, 99, 33, 99})) {
            takeUpdate(checks, 0, "a", {Time(time), value, value, value}, alerts);
        }
        QCOMPARE(alerts.size(), 2U);
        QCOMPARE(alerts.back().cases.front(), (Alert::Case{Time(2s), "a", 99, 4}));
    }

    void silenceIsReportedOnceAndNotAfterAGoodbye()
    {
        StationChecks checks(CheckSettings::parse({"silent=10s"}));
        std::vector<Alert> alerts;
        takeUpdate(checks, 0, "a", {Time(0s), 1, 1, 1}, alerts);
        takeUpdate(checks, 1, "b", {Time(0s), 1, 1, 1}, alerts);
        takeUpdate(checks, 0, "a", {Time(5s), 1, 1, 1}, alerts);
        checks.silence().withdraw(1);
        QVERIFY(!checks.silence().nextSilence(Time(15s), false));
        const std::optional<SilenceWatch::Silence> silence = checks.silence().nextSilence(Time(99s), false);
        QVERIFY(silence);
        QCOMPARE(checks.silence().alertOf(*silence, "a", false),
                 (Alert{"silent", false, "a has been silent for over 10 s", {{Time(15s), "a", 1, 9}}, "10s"}));
        QCOMPARE(checks.current(0)[Check::Silent], Flag::Missing);
        QVERIFY(!checks.silence().nextSilence(Time(999s), false));
    }

    void silencesComeInTheOrderOfTheirTimesAndStations()
    {
        constexpr StationId stations = 70;
        SilenceWatch watch(100s, {});
        std::mt19937 random(5);
        std::vector<Time> due(stations, Time::max());
        int silences = 0;
        for (Time now; now < Time(3000s); now += random() % 2 * 1s) {
            for (auto first = std::ranges::min_element(due); *first < now; first = std::ranges::min_element(due)) {
                const std::optional<SilenceWatch::Silence> silence = watch.nextOverdue(now);
                QVERIFY(silence);
                QCOMPARE(silence->station, static_cast<StationId>(first - due.begin()));
                QCOMPARE(silence->due, std::exchange(*first, Time::max()));
                ++silences;
            }
            QVERIFY(!watch.nextOverdue(now));
            const auto id = static_cast<StationId>(random() % stations);
            if (random() % 20 == 0) {
                watch.release(id);
                due[id] = Time::max();
            } else {
                watch.heard(id, now);
                due[id] = now + 100s;
            }
        }
        QVERIFY(silences > 100);
    }
};

QTEST_APPLESS_MAIN(ChecksTest)
#include "checks_test.moc"
