#include "engine/analysis/analysis.h"
#include "tests/support/engine/findings_log.h"
#include "tests/support/engine/scripted_source.h"
#include "tests/support/manual_clock.h"

#include <QFile>
#include <QTest>

#include <cstring>

using namespace tidemark;
using namespace tidemark::test;

namespace {

constexpr int keptHours = 120;

/// Ten stations report about once an hour. Station 3 sticks, station 4 falls silent, and all of them leave the
/// allowed range in the last hour before the kept state, which therefore holds a storm's alerts.
Script hours(int first, int end)
{
    Script script;
    for (int hour = first; hour < end; ++hour) {
        for (int station = 0; station < 10; ++station) {
            const int noise = (hour * hour * 7 + station * 13 + hour * station) % 11;
            const int quarters = station == 3 && hour > 90 ? 40 : 2 * std::abs(hour % 24 - 12) + 3 * station + noise;
            std::vector<float> readings = {static_cast<float>(quarters) / 4 + (hour == keptHours - 1 ? 50.0F : 0.0F)};
            if (noise % 3 == 0) {
                readings.push_back(readings.front() + 0.5F);
            }
            if (station != 4 || hour < 100) {
                script.push_back({fmt::format("s{}", station), at(3600 * hour + 60 * station + noise), readings});
            }
        }
    }
    return script;
}

EngineSettings keptSettings()
{
    EngineSettings settings{BackendChoice::Cpu, Quantiles::parse("50")};
    settings.prediction.forecast = true;
    settings.prediction.horizon = 6h;
    settings.prediction.checks = true;
    settings.prediction.flags = true;
    settings.prediction.limits = {"range=0,40", "flat=5h,9h,1"};
    settings.prediction.rules = {"p50 > 9 for 2h", "forecast < 7"};
    return settings;
}

/// What Tidemark 0.1 saved after hours(0, keptHours) with keptSettings(). Never write this file anew: recordings hold
/// such states. A change to what a part saves needs a new version.
AnalysisState keptState()
{
    QFile file(":/state-version-1.bin");
    return {{"forecast: version 1; expiry none; horizon 6h",
             "checks: version 1; expiry none; limits [range=0,40 flat=5h,9h,1]",
             "alerts: version 1; expiry none; limits [range=0,40 flat=5h,9h,1]; "
             "rules [p50 > 9 for 2h, forecast < 7]; horizon 6h"},
            file.open(QFile::ReadOnly) ? file.readAll().toStdString() : ""};
}

std::uint64_t numberAt(const std::string& bytes, std::size_t offset)
{
    std::uint64_t number = 0;
    std::memcpy(&number, &bytes.at(offset), sizeof number);
    return number;
}

/// Each part begins with its size in 8 bytes.
std::string partOf(const std::string& state, std::size_t part)
{
    std::size_t offset = 0;
    for (; part > 0; --part) {
        offset += 8 + numberAt(state, offset);
    }
    return state.substr(offset + 8, numberAt(state, offset));
}

QByteArray withNumberAt(std::string bytes, std::size_t offset, std::uint64_t number)
{
    std::memcpy(&bytes.at(offset), &number, sizeof number);
    return QByteArray::fromStdString(bytes);
}

} // namespace

class SavedStateTest : public QObject {
    Q_OBJECT

private slots:
    void theKeptStateGoesOnAsAnUnbrokenRun()
    {
        FindingsLog unbroken;
        Engine first(keptSettings(), {&unbroken}, Engine::Start::AtOnce, m_clock);
        QVERIFY(play(first, hours(0, keptHours)));
        unbroken.takeRows();
        const std::ptrdiff_t earlierAlerts = std::ssize(unbroken.alerts());

        FindingsLog resumed;
        Engine second(keptSettings(), {&resumed}, Engine::Start::AtOnce, m_clock);
        FleetState state = first.saveState();
        state.analysis = keptState();
        second.restoreState(std::move(state));
        QVERIFY(partOf(second.saveState().analysis.state, 0) == partOf(first.saveState().analysis.state, 0));

        QVERIFY(play(first, hours(keptHours, 2 * keptHours)));
        QVERIFY(play(second, hours(keptHours, 2 * keptHours)));
        QCOMPARE(resumed.takeLines(), unbroken.takeLines());
        const std::vector<Alert> alerts = unbroken.alerts();
        QVERIFY(resumed.alerts() == std::vector(alerts.begin() + earlierAlerts, alerts.end()));
        QVERIFY(resumed.alerts().at(0).cases.size() > 1);
    }

    void aDamagedStateIsRefusedAndChangesNothing_data()
    {
        // Each part, string and vector begins with its size in 8 bytes.
        const std::string state = keptState().state;
        const std::size_t checks = 8 + numberAt(state, 0);
        const std::size_t alerts = checks + 8 + numberAt(state, checks);
        constexpr std::uint64_t huge = std::uint64_t{1} << 40;
        QTest::addColumn<QByteArray>("bytes");
        QTest::newRow("empty") << QByteArray();
        QTest::newRow("cut off") << QByteArray::fromStdString(state).chopped(1);
        QTest::newRow("the forecast is cut off") << withNumberAt(state, 0, numberAt(state, 0) - 1);
        QTest::newRow("the last part is cut off") << withNumberAt(state, alerts, numberAt(state, alerts) - 1);
        QTest::newRow("a huge part") << withNumberAt(state, 0, huge);
        QTest::newRow("no horizon") << withNumberAt(state, 8, 0);
        QTest::newRow("another horizon") << withNumberAt(state, 8, 1'000'000);
        QTest::newRow("a huge series") << withNumberAt(state, 40, huge);
        QTest::newRow("too many names") << withNumberAt(state, checks + 8, huge);
        QTest::newRow("a huge name") << withNumberAt(state, checks + 16, ~std::uint64_t{0});
        QTest::newRow("too many storms") << withNumberAt(state, alerts + 8, huge);
    }

    void aDamagedStateIsRefusedAndChangesNothing()
    {
        QFETCH(const QByteArray, bytes);
        const Fleet fleet;
        Analysis analysis(keptSettings().quantiles);
        analysis.configure(keptSettings().prediction, fleet);
        const AnalysisState before = analysis.save(fleet, std::nullopt);
        try {
            analysis.restore({keptState().keys, bytes.toStdString()}, fleet, std::nullopt);
            QFAIL("it was accepted");
        } catch (const std::runtime_error& error) {
            QCOMPARE(error.what(), "the saved state of the forecast and the checks is damaged");
        }
        QVERIFY(analysis.save(fleet, std::nullopt) == before);
    }

private:
    /// It stands still, or the engine would release the alerts that are held back as soon as a script has ended.
    ManualClock m_clock;
};

QTEST_GUILESS_MAIN(SavedStateTest)
#include "saved_state_test.moc"
