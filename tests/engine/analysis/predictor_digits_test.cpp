#include "tests/engine/analysis/predictor_runs.h"
#include "tests/support/test_setup.h"

#include <fmt/ranges.h>

#include <cmath>
#include <random>

// The predictors' arithmetic is plain C++, so it can be tried without a GPU.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
#define __device__
#define __noinline__
#define __float_as_uint std::bit_cast<unsigned>
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
#include "engine/analysis/predictor/prelude/digits.cuh"
#undef __noinline__

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// For every exponent, the floats around the power of two and some others, and floats of few digits.
std::vector<float> awkwardFloats()
{
    std::mt19937 random(1);
    std::vector<float> floats = {7.038531e-26F, 0.1F, 583412.4F};
    floats.push_back(std::nextafter(floats[0], 1.0F));
    for (std::uint32_t exponent = 0; exponent < 255; ++exponent) {
        for (std::uint32_t i = 0; i < 100; ++i) {
            for (const std::uint32_t fraction : {i, ~i, i << 16, static_cast<std::uint32_t>(random())}) {
                floats.push_back(std::bit_cast<float>(exponent << 23 | (fraction & 0x7f'ffffU)));
            }
        }
    }
    for (int exponent = -45; exponent < 37; ++exponent) {
        for (int digits = 1; digits < 100; ++digits) {
            floats.push_back(-std::strtof(fmt::format("{}e{}", digits, exponent).c_str(), nullptr));
        }
    }
    return floats;
}

/// Gives each of the readings to a station of its own, and returns the predictor's outputs after each as text.
QString outputsOf(const std::string& source, const std::vector<double>& readings)
{
    PredictorRun run(*compiledHere(source));
    QStringList rows;
    for (StationId station = 0; station < readings.size(); ++station) {
        const std::vector<double> outputs = run.play({{station, {readings[station]}}}).at(0);
        rows << (Readings(outputs).anyFinite() ? fmt::format("{}", fmt::join(outputs, " ")).c_str() : "");
    }
    return rows.join("; ");
}

} // namespace

class PredictorDigitsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendRows(); }
    void init() { NEED_GPU_IF(triesGpu()); }

    void theArithmeticGivesTheDigitsThatTextDoes()
    {
        for (const float reading : awkwardFloats()) {
            QVERIFY2(tidemark_prelude::widened(reading) == widened(reading), fmt::format("{}", reading).c_str());
            QVERIFY2(tidemark_prelude::narrowed(widened(reading)) == reading, fmt::format("{}", reading).c_str());
        }
        QVERIFY(std::isnan(tidemark_prelude::widened(NAN)));
        QCOMPARE(tidemark_prelude::widened(-HUGE_VALF), -HUGE_VAL);
    }

    void wideningChangesNothingThatAPredictorSees()
    {
        PredictorRun run(*compiledHere(R"(
            TIDEMARK_DOUBLE_OUTPUTS(exact, floats, stations);
            struct Predictor {
                void predict(const Fleet& fleet, Outputs& out) {
                    unsigned long long exact = 0, floats = 0, stations = 0;
                    for (unsigned rank = 0; rank < fleet.count; ++rank) {
                        exact += __double_as_longlong(fleet.exactValue(rank));
                        floats += __float_as_uint(fleet.value(rank));
                        stations += fleet.stationAt(rank);
                    }
                    out = {double(exact % 1000000007), double(floats), double(stations)};
                }
            };)"));
        const std::vector<float> floats = awkwardFloats();
        std::uint64_t exact = 0;
        double bits = 0;
        for (const float reading : floats) {
            exact += std::bit_cast<std::uint64_t>(widened(reading));
            bits += std::bit_cast<std::uint32_t>(reading);
        }
        const auto count = static_cast<std::uint32_t>(floats.size());
        const std::vector<double> expected = {static_cast<double>(exact % 1'000'000'007), bits, 7.0 * count};

        QVERIFY(run.play({{7, Readings(floats).values()}}).at(0) == expected);
        run.index().widen();
        QVERIFY(run.play({{8, {}}}).at(0) == expected);
    }

    void floatOutputsAndTheStateGoOnThroughTheWidening()
    {
        const std::string source = R"(
            TIDEMARK_OUTPUTS(run, third, top);
            struct Predictor {
                int runs;
                void predict(const Fleet& fleet, Outputs& out) {
                    out = {float(++runs), float(fleet.value(0) / 3.0), fleet.value(fleet.count - 1)};
                }
            };)";
        QCOMPARE(outputsOf(source, {0.1, 48213907, 2}),
                 "1 0.033333335 0.1; 2 0.033333335 48213908; 3 0.033333335 48213908");
    }

    void sumsAreRoundedOnlyOnce()
    {
        const std::string source = R"(
            TIDEMARK_DOUBLE_OUTPUTS(sum);
            struct Predictor {
                void predict(const Fleet& fleet, Outputs& out) { out.sum = fleet.sum(0, fleet.count); }
            };)";
        QCOMPARE(outputsOf(source, {1e300, 5e-324, -1e300, -1.5}), "1e+300; 1e+300; 5e-324; -1.5");
        QCOMPARE(outputsOf(source, {0x1p53, 1, 1e-200, 1}),
                 "9007199254740992; 9007199254740992; 9007199254740994; 9007199254740994");
        QCOMPARE(outputsOf(source, {1.5e308, 1.5e308, -1.5e308}), "1.5e+308; ; 1.5e+308");
    }

    void theExamplesKeepEveryDigit()
    {
        QCOMPARE(outputsOf(exampleText("median.cu"), {0.1, 48213907, 583412.37, -1, -2}),
                 "0.1; 48213907; 583412.37; 583412.37; 0.1");
        QCOMPARE(outputsOf(exampleText("widest_gap.cu"), {48213904, 48213907, 48213906, 48213909}),
                 "; 3 48213904 1; 2 48213904 2; 2 48213904 2");
        QCOMPARE(outputsOf(exampleText("trimmed_mean.cu"), {48213907, 48213957}),
                 "48213907 48213907; 48213932 48213907.25");
    }

    void theExamplesGiveFloat32ResultsOnFloat32Data()
    {
        QCOMPARE(outputsOf(exampleText("widest_gap.cu"), {20.1, 20.3}), "; 0.19999886 20.1 1");
        QCOMPARE(outputsOf(exampleText("trimmed_mean.cu"), {0.1, 0.4}), "0.1 0.1; 0.25 0.1015");
    }
};

QTEST_GUILESS_MAIN(PredictorDigitsTest)
#include "predictor_digits_test.moc"
