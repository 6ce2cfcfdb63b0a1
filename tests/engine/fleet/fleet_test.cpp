#include "engine/fleet/admission.h"
#include "engine/fleet/reading_summary.h"

#include <QTest>

#include <cmath>
#include <limits>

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
    return admission.admit(source, steps, std::array{1.0F}, std::chrono::seconds(10)).taken;
}

} // namespace

class FleetTest : public QObject {
    Q_OBJECT

private slots:
    void readingsAreCleanedAtEveryLength()
    {
        for (std::size_t length = 2; length < 30; ++length) {
            for (std::size_t odd = 0; odd < length; ++odd) {
                std::vector<float> readings(length, 2);
                readings[odd] = -0.0F;
                const CleanReadings zero = cleanReadings(readings);
                QVERIFY(!std::signbit(readings[odd]));
                QCOMPARE(zero.summary.low, 0.0F);
                QCOMPARE(zero.summary.high, 2.0F);
                QCOMPARE(zero.summary.mean, 2 - 2 / static_cast<float>(length));
                readings[odd] = NAN;
                QCOMPARE(cleanReadings(readings).count, length - 1);
                QCOMPARE(readings[length - 2], 2.0F);
            }
        }
        std::vector<float> huge(16, std::numeric_limits<float>::max());
        QCOMPARE(cleanReadings(huge).summary.mean, huge[0]);
    }

    void aPredictorKeepsTheIdsUntilMemoryIsShort()
    {
        QVERIFY(namesBeforeRenumbering(false, {}) < 70'000);
        QCOMPARE(namesBeforeRenumbering(true, {}), 70'000U);
        QVERIFY(namesBeforeRenumbering(true, MemoryCap(std::size_t{256} << 20, false)) < 70'000);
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
