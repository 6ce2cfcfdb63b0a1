#include "engine/core/readings.h"
#include "engine/core/text.h"

#include <QTest>

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <random>

using namespace tidemark;

namespace {

/// The edges of every exponent, the float whose text is hardest to read back, decimals, and a seeded sample.
std::vector<float> awkwardFloats()
{
    std::vector<float> floats = {7.038531e-26F, 0.1F, 16'777'216, 48'213'908.0F};
    for (std::uint32_t exponent = 0; exponent < 255; ++exponent) {
        for (const std::uint32_t fraction : {0U, 1U, 2U, 0x40'0000U, 0x7f'fffeU, 0x7f'ffffU}) {
            floats.push_back(std::bit_cast<float>(exponent << 23 | fraction));
            floats.push_back(-floats.back());
        }
    }
    std::mt19937 random(1);
    for (int i = 0; i < 100'000; ++i) {
        const auto exponent = static_cast<std::uint32_t>(i < 80'000 ? 114 + random() % 37 : random() % 255);
        floats.push_back(std::bit_cast<float>(exponent << 23 | static_cast<std::uint32_t>(random() & 0x807f'ffff)));
        floats.push_back(static_cast<float>(random() % 100'000) / 100);
    }
    return floats;
}

bool sameBits(double a, double b)
{
    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
}

} // namespace

class PrecisionTest : public QObject {
    Q_OBJECT

private slots:
    void aFloatStandsForItsText()
    {
        const std::vector<float> floats = awkwardFloats();
        const std::vector<double> inBulk = Readings(floats).values();
        for (std::size_t i = 0; i < floats.size(); ++i) {
            const std::string text = fmt::to_string(floats[i]);
            double read = 0;
            QVERIFY(readNumber(text, read));
            QVERIFY2(sameBits(widened(floats[i]), read) && sameBits(inBulk[i], read), text.c_str());
            QVERIFY2(narrowed(read) == floats[i] && fitsFloat(read), text.c_str());
            QVERIFY2(fmt::to_string(read) == text, text.c_str()); // So outputs need not know the width.
        }
        QVERIFY(fitFloats(inBulk));
    }

    void whatIsNotFiniteStaysSo()
    {
        std::vector<float> floats(19, 0.1F);
        floats[3] = NAN;
        floats[9] = -INFINITY;
        const std::vector<double> wide = Readings(floats).values();
        QVERIFY(std::isnan(wide[3]) && wide[9] == -HUGE_VAL && wide[2] == 0.1 && wide[18] == 0.1);
        QVERIFY(fitFloats(wide));
    }

    void oneReadingThatDoesNotFitIsFoundAnywhere()
    {
        for (const double odd : {16'777'217.0, 1234567.89, double{0.1F}, 1e39, 1e-50}) {
            QVERIFY(!fitsFloat(odd));
            for (std::size_t at = 0; at < 140; ++at) {
                std::vector<double> readings(140, 0.1);
                readings[at] = odd;
                QVERIFY(!fitFloats(readings));
            }
        }
    }

    void roundingToAFloatKeepsWhatIsOutOfItsRange()
    {
        QVERIFY(roundedToFloat(0.1 + 0.2) == 0.3);
        QVERIFY(roundedToFloat(double{1e-40F}) == 1e-40);
        for (const double outside : {1e39, -1e308, 1.02e-50, 5e-324}) {
            QVERIFY(roundedToFloat(outside) == outside);
        }
    }

    void aBufferWidensWithoutChangingAValue()
    {
        ReadingBuffer buffer;
        buffer.addFinite(std::array<double, 3>{0.1, NAN, 2.5});
        QVERIFY(!buffer.isWide());
        buffer.add(16'777'217.0);
        buffer.append(std::array{0.3F});
        QVERIFY(buffer.view().values() == (std::vector<double>{0.1, 2.5, 16'777'217, 0.3}));
        buffer.narrowIfTheyFit();
        QVERIFY(buffer.isWide());
        buffer.keepLast(1);
        buffer.narrowIfTheyFit();
        QVERIFY(!buffer.isWide() && buffer.view() == Readings(std::array{0.3}));
    }

    void aLongListWidensForOneReadingAnywhere()
    {
        for (const std::size_t size : {0U, 7U, 64U, 65U, 150U}) {
            for (std::size_t odd = 0; odd <= size; ++odd) {
                std::vector<double> given(size, 0.1);
                if (odd < size) {
                    given[odd] = 16'777'217;
                }
                ReadingBuffer buffer;
                std::size_t at = 0;
                buffer.addEach([&](double& reading) {
                    reading = at < size ? given[at] : 0;
                    return at++ < size;
                });
                QCOMPARE(buffer.isWide(), odd < size);
                QVERIFY(buffer.view().values() == given);
            }
        }
    }

    void aBufferConformsToAPrecision()
    {
        ReadingBuffer buffer(std::array<double, 3>{16'777'217, 1e300, 0.1});
        buffer.conformTo(Precision::Single);
        buffer.keepFinite();
        QVERIFY(!buffer.isWide());
        buffer.conformTo(Precision::Double);
        QVERIFY(buffer.isWide() && buffer.view().values() == (std::vector<double>{16'777'216, 0.1}));
    }
};

QTEST_APPLESS_MAIN(PrecisionTest)
#include "precision_test.moc"
