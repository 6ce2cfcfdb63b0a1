#include "engine/fleet/admission.h"
#include "engine/fleet/median_of.h"
#include "engine/fleet/reading_summary.h"

#include <QScopeGuard>
#include <QTest>

#include <hwy/targets.h>

#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <set>

using namespace tidemark;

namespace {

struct NumberedStations final : StepOrigin {
    NumberedStations() : StepOrigin(1, false) {}
    std::string stationName(StationId own) const override { return std::to_string(own); }
    void countDropped(std::string_view /*cause*/, const std::function<std::string()>& /*what*/) override {}
};

/// How many of 70,000 passing names are admitted before the fleet is to be renumbered.
std::size_t namesBeforeRenumbering(bool keepsIds, MemoryCap cap)
{
    std::vector<Step> steps(70'000);
    for (StationId id = 0; id < steps.size(); ++id) {
        steps[id] = {.header = {id, 0, 1}, .time = Time(std::chrono::seconds(id))};
    }
    Fleet fleet;
    Admission admission(fleet, cap, systemClock());
    admission.setKeepsIds(keepsIds);
    NumberedStations source;
    AdmittedBatch admitted;
    admission.admit(source, steps, std::array{1.0F}, std::chrono::seconds(10), {}, admitted);
    return admitted.taken;
}

} // namespace

class FleetTest : public QObject {
    Q_OBJECT

private slots:
    void readingsAreCleanedAtEveryLength()
    {
        for (std::size_t length = 2; length < 70; ++length) {
            for (std::size_t odd = 0; odd < length; ++odd) {
                std::vector<float> readings(length, 2);
                readings[odd] = -0.0F;
                const CleanReadings zero = cleanReadings(readings);
                QVERIFY(!std::signbit(readings[odd]));
                QCOMPARE(zero.summary.low, 0.0);
                QCOMPARE(zero.summary.high, 2.0);
                QCOMPARE(zero.summary.mean, widened(static_cast<float>(2 * length - 2) / static_cast<float>(length)));
                readings[odd] = NAN;
                QCOMPARE(cleanReadings(readings).count, length - 1);
                QCOMPARE(readings[length - 2], 2.0F);
            }
        }
        std::vector<float> huge(16, std::numeric_limits<float>::max());
        QCOMPARE(cleanReadings(huge).summary.mean, widened(huge[0]));
    }

    void aSummaryDoesNotDependOnTheProcessor()
    {
        std::mt19937 random(1);
        std::normal_distribution<float> reading(3, 100);
        const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
        const auto restore = qScopeGuard([] { hwy::SetSupportedTargetsForTest(0); });
        for (const std::size_t length : {16, 17, 31, 100, 1023, 4097, 20'000}) {
            std::vector<float> readings(length);
            std::ranges::generate(readings, [&] { return reading(random); });
            const double mean = std::accumulate(readings.begin(), readings.end(), 0.0) / static_cast<double>(length);
            std::set<double> means;
            for (const std::int64_t target : targets) {
                hwy::SetSupportedTargetsForTest(target);
                std::vector<float> room(length);
                const ReadingSummary summary = cleanReadingsInto(readings, room).summary;
                QVERIFY(room == readings && std::abs(summary.mean - mean) < 1e-4);
                QCOMPARE(summary.low, widened(std::ranges::min(readings)));
                QCOMPARE(summary.high, widened(std::ranges::max(readings)));
                means.insert(summary.mean);
            }
            QCOMPARE(means.size(), 1U);
        }
    }

    void aSummaryDoesNotDependOnTheWidth()
    {
        std::vector<float> floats(37);
        std::ranges::generate(floats, [n = 0]() mutable { return static_cast<float>(++n * 7 % 23) / 10; });
        const ReadingSummary ofFloats = summaryOf(floats);
        const ReadingSummary ofDoubles = summaryOf(Readings(floats).values());
        QVERIFY(ofFloats.low == 0 && ofFloats.high == 2.2 && fitsFloat(ofFloats.mean));
        QVERIFY(ofDoubles.low == 0 && ofDoubles.high == 2.2);
        QVERIFY(ofDoubles.mean == ofFloats.mean);
    }

    void wideReadingsAreSummarisedWithAllDigits()
    {
        const ReadingSummary meter =
            summaryOf(std::array<double, 6>{16'777'219, NAN, 16'777'217, 16'777'218, 16'777'221, 16'777'220});
        QVERIFY(meter.low == 16'777'217 && meter.high == 16'777'221);
        QVERIFY(meter.mean == 16'777'219);
        constexpr double most = std::numeric_limits<double>::max();
        QCOMPARE(summaryOf(std::array{most, most, most, 0.0}).mean, most * 0.75);
    }

    void aWideMedianIsTheMiddleReading()
    {
        std::mt19937_64 random(5);
        for (int round = 0; round < 600; ++round) {
            std::vector<double> readings(1 + random() % 200);
            for (double& reading : readings) {
                const double digits = static_cast<double>(random() % 1001) - 500;
                reading = round % 2 == 0 ? 1e15 + digits : std::ldexp(digits, static_cast<int>(random() % 2080) - 1065);
            }
            const double median = medianOf(readings);
            std::ranges::sort(readings);
            QVERIFY(median == readings[readings.size() / 2]);
        }
    }

    void aPredictorKeepsTheIdsUntilMemoryIsShort()
    {
        QVERIFY(namesBeforeRenumbering(false, {}) < 70'000);
        QCOMPARE(namesBeforeRenumbering(true, {}), 70'000U);
        QVERIFY(namesBeforeRenumbering(true, MemoryCap(std::size_t{256} << 20, false)) < 70'000);
    }

    void aKeptWindowGoesWithItsStationWhenTheFleetIsRenumbered()
    {
        Fleet fleet;
        fleet.idOf("gone", Time());
        const UpdateHeader update{fleet.idOf("kept", Time()).value_or(0), firstWindowOffset, 3};
        fleet.admit({.header = update}, 1);
        {
            const auto tape = std::make_shared<std::vector<float>>(std::vector<float>{3, 1, 2});
            const WindowView window{.tape = tape, .readings = *tape};
            fleet.keep({{&update, 1}, {}, &window});
        }
        fleet.forget(0);
        fleet.renumber();
        QCOMPARE(fleet.readings().of(0).values(), (std::vector<double>{3, 1, 2}));
        QCOMPARE(fleet.save().stations.at(0).readings.view().values(), (std::vector<double>{3, 1, 2}));
    }

    void theUsualGapIsAMeanThatFadesPastItsHorizon()
    {
        GapEstimator all;
        GapEstimator recent;
        for (const double gap : {2.0, 4.0, 9.0}) {
            all.add(gap);
            recent.add(gap, 2);
        }
        QCOMPARE(all.seconds, 5.0);
        QCOMPARE(recent.seconds, 6.0);
    }
};

QTEST_APPLESS_MAIN(FleetTest)
#include "fleet_test.moc"
