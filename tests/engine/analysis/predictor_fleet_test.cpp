// What a predictor sees, in each of its forms and at each batch size, against a plain sorted array.

#include "tests/engine/analysis/predictor_runs.h"
#include "tests/support/test_setup.h"

#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <random>

using namespace tidemark;
using namespace tidemark::test;

namespace {

using Updates = std::vector<PlainUpdate>;
using Rows = PredictorRun::Rows;
using Held = std::vector<std::pair<double, StationId>>;

const char* const lookUps = R"(
    TIDEMARK_DOUBLE_OUTPUTS(n, id, at, median, low, holder, beyond, first, own, place, run);
    Outputs facts(const Fleet& fleet) {
        const double own = fleet.update.exactValue(fleet.update.count - 1);
        return {double(fleet.count), double(fleet.station), double(fleet.time), fleet.exactValue(fleet.count / 2),
                fleet.value(0), double(fleet.stationAt(fleet.count / 3)), fleet.exactValue(fleet.count),
                fleet.update.value(0), own, double(fleet.rankOf(own))};
    })";

const char* const reductions = R"(
    TIDEMARK_DOUBLE_OUTPUTS(all, middle, above, gap, gap_at, least, least_at, run);
    Outputs facts(const Fleet& fleet) {
        const auto gap = fleet.greatest([](auto one) { return one.exactValue() - one.exactPrevious(); });
        const auto least = fleet.least([](auto one) { return fabsf(one.value() - 3) + one.station; });
        return {fleet.sum(0, fleet.count + 5), fleet.sum(fleet.count / 7, fleet.count / 2),
                fleet.sumOf([](auto one) { return one.value() > 1 ? one.exactValue() : 0; }),
                gap.value, double(gap.rank), least.value, double(least.rank)};
    })";

/// The last output counts the runs, if the form has state.
const std::map<QString, std::string>& forms()
{
    static const std::map<QString, std::string> all = {
        {"no state", "struct Predictor { void predict(const Fleet& f, Outputs& out) { out = facts(f); } };"},
        {"measure", "Outputs measure(const Fleet& f) { return facts(f); } struct Predictor { int runs = 10; "
                    "void predict(const Outputs& in, Outputs& out) { out = in; out.run = ++runs; } };"},
        {"large state", "Outputs measure(const Fleet& f) { return facts(f); } struct Predictor { int runs[999] = {10}; "
                        "void predict(const Outputs& in, Outputs& out) { out = in; out.run = ++runs[0]; } };"},
        {"members", "struct Predictor { int runs = 10; "
                    "void predict(const Fleet& f, Outputs& out) { ++runs; out = facts(f); out.run = runs; } };"},
        {"scan", "struct Predictor { int runs = 10; void scan(const Fleet&) { if (gridThread() == 7) ++runs; } "
                 "void predict(const Fleet& f, Outputs& out) { out = facts(f); out.run = runs; } };"}};
    return all;
}

/// The readings are multiples of 2^-70 below 2^20, so that sums of them are exact in 113 bits.
double sumOf(std::span<const Held::value_type> held)
{
    __extension__ __float128 sum = 0;
    for (const auto& [value, station] : held) {
        sum += value;
    }
    return static_cast<double>(sum);
}

std::vector<double> lookUpsOf(const Held& held, const PlainUpdate& update, std::size_t number)
{
    const auto at = [&held](std::size_t rank) { return rank < held.size() ? held[rank].first : NAN; };
    const double own = update.readings.empty() ? NAN : update.readings.back();
    return {static_cast<double>(held.size()),
            static_cast<double>(update.station),
            static_cast<double>(number),
            at(held.size() / 2),
            narrowed(at(0)),
            static_cast<double>(held.empty() ? noStation : held[held.size() / 3].second),
            NAN,
            update.readings.empty() ? NAN : narrowed(update.readings.front()),
            own,
            static_cast<double>(std::ranges::count_if(held, [own](const auto& one) { return one.first < own; }))};
}

std::vector<double> reductionsOf(const Held& held, const PlainUpdate& /*update*/, std::size_t /*number*/)
{
    const std::size_t count = held.size();
    std::pair<double, std::size_t> gap{NAN, count};
    std::pair<double, std::size_t> least{NAN, count};
    for (std::size_t rank = 0; rank < count; ++rank) {
        if (rank > 0 && (rank == 1 || held[rank].first - held[rank - 1].first > gap.first)) {
            gap = {held[rank].first - held[rank - 1].first, rank};
        }
        const float distance = std::abs(narrowed(held[rank].first) - 3) + static_cast<float>(held[rank].second);
        least = rank == 0 || distance < least.first ? std::pair<double, std::size_t>(distance, rank) : least;
    }
    const auto above = std::ranges::find_if(held, [](const auto& one) { return narrowed(one.first) > 1; });
    return {sumOf(held),
            sumOf(std::span(held).subspan(count / 7, count / 2 - count / 7)),
            sumOf({above, held.end()}),
            gap.first,
            static_cast<double>(gap.second),
            least.first,
            static_cast<double>(least.second)};
}

Rows expectedRows(const Updates& updates, const auto& factsOf, std::size_t every = 1)
{
    Rows rows;
    Held held;
    for (std::size_t i = 0; i < updates.size(); ++i) {
        std::erase_if(held, [&](const auto& one) { return one.second == updates[i].station; });
        const auto kept = std::ssize(held);
        for (const double reading : updates[i].readings) {
            held.emplace_back(reading, updates[i].station);
        }
        std::sort(held.begin() + kept, held.end());
        std::ranges::inplace_merge(held, held.begin() + kept);
        if (i % every == 0) {
            rows.push_back(factsOf(held, updates[i], i));
        }
    }
    return rows;
}

/// Readings of both signs and many sizes, with ties and zeros. From update `wideFrom` on, they need float64.
Updates randomUpdates(std::size_t count, StationId stations, std::size_t longest, std::size_t wideFrom = SIZE_MAX)
{
    std::mt19937 random(1);
    Updates updates(count);
    for (std::size_t i = 0; i < count; ++i) {
        updates[i].station = static_cast<StationId>(random() % stations);
        updates[i].readings.resize(i == 0 || random() % 8 == 0 ? 0 : random() % longest + 1);
        for (double& reading : updates[i].readings) {
            const double drawn = std::ldexp(static_cast<double>(random()) - 1e9, -static_cast<int>(random() % 12) - 20);
            reading = random() % 4 == 0 || std::abs(drawn) < 1e-4 ? std::round(drawn) + 0.0 : drawn;
            reading = i < wideFrom ? widened(narrowed(reading)) : reading;
        }
    }
    return updates;
}

/// Empty if the first outputs of each row are those expected, bit for bit but for NaN.
QString mistakeIn(const Rows& rows, const Rows& expected)
{
    const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    for (std::size_t i = 0; i < expected.size(); ++i) {
        if (!std::ranges::equal(std::span(rows.at(i)).first(expected[i].size()), expected[i], same)) {
            return fmt::format("row {} is {}, not {}", i, rows[i], expected[i]).c_str();
        }
    }
    return {};
}

Rows withRuns(Rows rows, const QString& form)
{
    for (std::size_t i = 0; i < rows.size(); ++i) {
        rows[i].push_back(form == "no state" ? 0 : static_cast<double>(i + 11));
    }
    return rows;
}

void addForms()
{
    QTest::addColumn<QString>("form");
    for (const auto& [name, source] : forms()) {
        QTest::newRow(qPrintable(name)) << name;
    }
}

/// Plays each of several workloads at several batch sizes.
void checkForm(const char* facts, const auto& factsOf)
{
    QFETCH(const QString, form);
    const auto code = compiledHere(facts + forms().at(form));
    struct Trial {
        Updates updates;
        std::vector<std::size_t> batchSizes;
        std::size_t every = 1;
    };
    const std::vector<Trial> trials = {{randomUpdates(30, 2, 2), {1, 30}},
                                       {randomUpdates(60, 12, 1500, 40), {1, 3, 25}},
                                       {randomUpdates(2500, 30, 150), {2500}, 97},
                                       {randomUpdates(24, 20, 9000), {24}, 5}};
    for (const Trial& trial : trials) {
        const Rows expected = withRuns(expectedRows(trial.updates, factsOf, trial.every), form);
        for (const std::size_t batchSize : trial.batchSizes) {
            QCOMPARE(mistakeIn(PredictorRun(*code).play(trial.updates, batchSize, trial.every), expected), "");
        }
    }
}

} // namespace

class PredictorFleetTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendRows(); }
    void init() { NEED_GPU_IF(triesGpu()); }

    void lookUpsAreExact_data() { addForms(); }
    void lookUpsAreExact() { checkForm(lookUps, lookUpsOf); }

    void sumsAndReductionsAreExact_data() { addForms(); }
    void sumsAndReductionsAreExact() { checkForm(reductions, reductionsOf); }

    void aLargeIndexAnswersInsideAndOutsideItsSlices_data()
    {
        QTest::addColumn<QString>("form");
        QTest::addColumn<int>("longest");
        for (const auto& [name, source] : forms()) {
            QTest::newRow(qPrintable(name)) << name << 500;
        }
        // On the GPU, a lone update of over 1,024 readings has kernels of its own.
        QTest::newRow("no state, long updates") << "no state" << 6000;
        QTest::newRow("members, long updates") << "members" << 6000;
    }

    void aLargeIndexAnswersInsideAndOutsideItsSlices()
    {
        QFETCH(const QString, form);
        QFETCH(const int, longest);
        const auto code = compiledHere(R"(
            TIDEMARK_DOUBLE_OUTPUTS(value, own, run);
            Outputs facts(const Fleet& fleet) {
                return {fleet.exactValue(fleet.count / (fleet.time % 3 ? 2 : 3)),
                        fleet.update.exactValue(fleet.update.count - 1)};
            }
            )" + forms().at(form));
        const auto factsOf = [](const Held& held, const PlainUpdate& update, std::size_t number) {
            return std::vector{held[held.size() / (number % 3 != 0 ? 2 : 3)].first,
                               update.readings.empty() ? NAN : update.readings.back()};
        };
        Updates updates = randomUpdates(16, 5, longest);
        updates[0] = {9, std::vector<double>(800'000)};
        std::ranges::generate(updates[0].readings, [next = 0.0]() mutable { return next += 0.5; });
        const Rows expected = withRuns(expectedRows(updates, factsOf), form);
        for (const std::size_t batchSize : {1, 2}) {
            QCOMPARE(mistakeIn(PredictorRun(*code).play(updates, batchSize), expected), "");
        }
    }

    /// On the CPU such a rank becomes a quantile, whose value is handed over before it is asked for.
    void aRankThatKeepsItsShareIsExact()
    {
        const auto code = compiledHere(R"(
            TIDEMARK_DOUBLE_OUTPUTS(value);
            Outputs facts(const Fleet& f) { return {f.exactValue(f.count * (f.time / 5000 + 1) / 10)}; }
            )" + forms().at("no state"));
        const auto factsOf = [](const Held& held, const PlainUpdate&, std::size_t number) {
            return std::vector{held.empty() ? NAN : held[held.size() * (number / 5000 + 1) / 10].first};
        };
        const Updates updates = randomUpdates(12'000, 40, 30, 11'000);
        QCOMPARE(mistakeIn(PredictorRun(*code).play(updates, 250), expectedRows(updates, factsOf)), "");
    }

    void theStateCanBeTakenAndPutBack_data() { addForms(); }
    void theStateCanBeTakenAndPutBack()
    {
        QFETCH(const QString, form);
        const auto code = compiledHere(lookUps + forms().at(form));
        const auto runsAfter = [&](PredictorRun& run, std::size_t count) {
            return run.play(randomUpdates(count, 3, 5), count).back().back();
        };
        const double step = form == "no state" ? 0 : 1;
        PredictorRun first(*code);
        QCOMPARE(runsAfter(first, 20), 30 * step);
        QCOMPARE(runsAfter(first, 2), 32 * step);
        PredictorRun second(*code);
        second.kernel().setState(first.kernel().state());
        QCOMPARE(runsAfter(second, 1), 33 * step);
        second.kernel().setState({});
        QCOMPARE(runsAfter(second, 5), 15 * step);
    }

    void theExamplesHaveTheSameBitsInAnyBatches_data()
    {
        QTest::addColumn<QString>("name");
        for (const char* const name : {"median.cu", "trimmed_mean.cu", "widest_gap.cu", "filter.cu"}) {
            QTest::newRow(name) << name;
        }
    }

    void theExamplesHaveTheSameBitsInAnyBatches()
    {
        QFETCH(const QString, name);
        const auto code = compiledHere(exampleText(name));
        const Updates updates = randomUpdates(2200, 40, 200);
        const Rows alone = PredictorRun(*code).play(updates);
        QVERIFY(std::ranges::all_of(alone.back(), [](double output) { return std::isfinite(output); }));
        QCOMPARE(mistakeIn(PredictorRun(*code).play(updates, updates.size()), alone), "");
    }

    void aStateGoesOnWithTheSameBitsOnTheOtherBackend_data()
    {
        theExamplesHaveTheSameBitsInAnyBatches_data();
        for (const char* const name : {"0.1/median.cu", "0.1/trimmed_mean.cu", "0.1/widest_gap.cu"}) {
            QTest::newRow(name) << name;
        }
    }

    void aStateGoesOnWithTheSameBitsOnTheOtherBackend()
    {
        NEED_GPU_IF(true);
        QFETCH(const QString, name);
        const auto here = compiledHere(exampleText(name));
        const auto there = compiledHere(exampleText(name), !triesGpu());
        const Updates updates = randomUpdates(120, 40, 3000, 90);
        const Updates before(updates.begin(), updates.begin() + 60);
        const Updates after(updates.begin() + 60, updates.end());
        PredictorRun first(*here);
        PredictorRun second(*there, !triesGpu());
        QCOMPARE(mistakeIn(second.play(before, 20), first.play(before, 20)), "");
        second.kernel().setState({});
        second.kernel().setState(first.kernel().state());
        QCOMPARE(mistakeIn(second.play(after, 20), first.play(after, 20)), "");
    }

    void theExamplesOfTheReleaseRunUnchanged()
    {
        const Updates updates = randomUpdates(12, 5, 3000);
        const auto mistakeOf = [&updates](const QString& name, const auto& factsOf) {
            const Rows rows = PredictorRun(*compiledHere(exampleText("0.1/" + name))).play(updates, 6);
            return mistakeIn(rows, expectedRows(updates, [&](const Held& held, const PlainUpdate&, std::size_t) {
                                 return held.empty() ? std::vector<double>{NAN} : Readings(factsOf(held)).values();
                             }));
        };
        const auto median = [](const Held& held) { return std::vector{narrowed(held[held.size() / 2].first)}; };
        const auto trimmedMean = [](const Held& held) {
            double sum = 0;
            const auto kept = std::span(held).subspan(held.size() / 10, held.size() - held.size() / 10 * 2);
            for (const auto& [value, station] : kept) {
                sum += narrowed(value);
            }
            return std::vector{static_cast<float>(sum / static_cast<double>(kept.size()))};
        };
        const auto widestGap = [](const Held& held) {
            std::vector<float> widest = {-1};
            for (std::size_t rank = 1; rank < held.size(); ++rank) {
                const float from = narrowed(held[rank - 1].first);
                if (const float gap = narrowed(held[rank].first) - from; gap > widest[0]) {
                    widest = {gap, from, static_cast<float>(held[rank].second)};
                }
            }
            return widest;
        };
        QCOMPARE(mistakeOf("median.cu", median), "");
        QCOMPARE(mistakeOf("trimmed_mean.cu", trimmedMean), "");
        QCOMPARE(mistakeOf("widest_gap.cu", widestGap), "");
    }
};

QTEST_GUILESS_MAIN(PredictorFleetTest)
#include "predictor_fleet_test.moc"
