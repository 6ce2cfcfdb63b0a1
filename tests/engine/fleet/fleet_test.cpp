#include "engine/fleet/fleet.h"
#include "engine/fleet/reading_summary.h"

#include <QTest>

#include <cmath>
#include <limits>

using namespace tidemark;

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
