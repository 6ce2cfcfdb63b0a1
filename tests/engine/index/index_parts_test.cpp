#include "engine/index/cuda/slot_arena.h"
#include "engine/index/pass_limits.h"
#include "engine/index/pass_plan.h"
#include "tests/support/test_setup.h"

using namespace tidemark;

class IndexPartsTest : public QObject {
    Q_OBJECT

private slots:
    void ranksAreComputedInIntegers()
    {
        const Quantiles levels = Quantiles::parse("29, 57,100,0,99.9,50");
        QCOMPARE(levels.rank(0, 100), 29U); // 0.29 * 100 is 28.999... in floating point.
        QCOMPARE(levels.rank(1, 100), 57U);
        QCOMPARE(levels.rank(2, 100), 99U);
        QCOMPARE(levels.rank(3, 100), 0U);
        QCOMPARE(levels.rank(4, maxHeldReadings), 1'998'000'000U);
        QCOMPARE(levels.rank(5, 1), 0U);
    }

    void percentagesAreWrittenPlainly()
    {
        const Quantiles levels = Quantiles::parse("0,.5,10,099.900000000,100.");
        const std::vector<std::string> expected = {"0", "0.5", "10", "99.9", "100"};
        for (std::size_t q = 0; q < expected.size(); ++q) {
            QCOMPARE(levels.percentage(q), expected[q]);
        }
    }

    void badPercentagesAreRefused()
    {
        for (const char* text : {"", "50,", "-1", "100.1", "1e1", "p50", ".", "1.2.3", "5,5.0", "0.00000001",
                                 "99999999999999999999999", "1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17"}) {
            QVERIFY_THROWS_EXCEPTION(std::invalid_argument, Quantiles::parse(text));
        }
    }

    void passesEndAtTheirLimits()
    {
        QCOMPARE(PassPlan::lengthOfPass(std::vector<UpdateHeader>(5000)), maxPassUpdates);
        constexpr std::uint32_t most = maxUpdateReadings;
        const std::vector<UpdateHeader> headers = {
            {0, 9, 0}, {0, 50, most}, {0, 50 + most, most}, {0, 50 + 2 * most, 1}};
        QCOMPARE(PassPlan::lengthOfPass(headers), 3U);
        QCOMPARE(PassPlan::lengthOfPass(headers, 2 * most + 1), 4U);
    }

    void freedSlotsAreReused()
    {
        SlotArena arena;
        const std::uint32_t first = arena.take(5);
        QCOMPARE(arena.take(8), first + 8);
        arena.release(first, 5);
        QCOMPARE(arena.take(9), 16U);
        QCOMPARE(arena.take(7), first);
        arena.take(0);
        QCOMPARE(arena.extent(), 32U);
    }

    void backendSaysWhyItIsInUse()
    {
        const BackendInfo automatic = openBackend(BackendChoice::Auto)->info();
        QVERIFY(!automatic.device.empty());
        QVERIFY(!automatic.reason.empty());
        QCOMPARE(openBackend(BackendChoice::Cpu)->info().name(), "cpu");
        if (!automatic.onGpu) {
            QVERIFY_THROWS_EXCEPTION(GpuError, openBackend(BackendChoice::Cuda));
        }
    }
};

QTEST_APPLESS_MAIN(IndexPartsTest)
#include "index_parts_test.moc"
