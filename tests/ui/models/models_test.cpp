#include "tests/support/manual_clock.h"
#include "ui/models/display_text.h"
#include "ui/models/plot_data.h"
#include "ui/models/sources_model.h"
#include "ui/models/station_table.h"

#include <QAbstractItemModelTester>
#include <QTest>

#include <cmath>

using namespace tidemark;
using namespace std::chrono_literals;
using Names = std::vector<std::string>;

class ModelsTest : public QObject {
    Q_OBJECT

private slots:
    void sourcesKeepTheirRows()
    {
        SourcesModel model;
        const QAbstractItemModelTester tester(&model);
        const auto source = [](SourceId id, const char* path) {
            SourceStatus status;
            status.id = id;
            status.spec.inputs = {path};
            return status;
        };
        model.update({source(1, "a"), source(2, "data/<b>b/")});
        const QPersistentModelIndex second = model.index(1, SourcesModel::Title);
        model.update({source(2, "data/<b>b/"), source(3, "c")});
        QCOMPARE(second.row(), 0);
        QCOMPARE(second.data(), "<b>b");
        QVERIFY(second.data(Qt::ToolTipRole).toString().contains("&lt;b&gt;b"));
        QCOMPARE(model.rowCount(), 2);
    }

    void firstStationsAreChosenUntilTheUserChooses()
    {
        StationSelection model;
        StationTable table(model);
        const QAbstractItemModelTester tester(&table);
        const Names letters = {"a", "b", "c", "d", "e", "f", "g", "h", "i"};
        model.update(0, letters);
        Snapshot snapshot;
        snapshot.newStations = letters;
        table.update(snapshot);
        QCOMPARE(model.chosen(), (Names{"a", "b", "c", "d"}));
        for (int row = 4; row < 9; ++row) {
            table.setData(table.index(row, 0), Qt::Checked, Qt::CheckStateRole);
        }
        const Names lastEight(letters.begin() + 1, letters.end());
        QCOMPARE(model.chosen(), lastEight);

        model.update(0, {"a"}); // The source has been restarted, and plays slowly.
        model.update(1, {});
        QCOMPARE(model.chosen(), Names{"a"});
        model.update(1, {"i"});
        QCOMPARE(model.chosen(), lastEight);
    }

    void aStationKeepsItsColourWhileOthersComeAndGo()
    {
        using Places = std::vector<std::size_t>;
        StationSelection model;
        model.update(0, {"a", "b", "c", "d", "e", "f"});
        model.setChosen("b", false);
        QCOMPARE(model.places(), (Places{0, 2, 3}));
        model.setChosen("e", true);
        model.setChosen("f", true);
        QCOMPARE(model.places(), (Places{0, 2, 3, 1, 4}));
        model.chooseOnly({"b", "e", "c"});
        QCOMPARE(model.places(), (Places{0, 1, 2}));
        QCOMPARE(model.placeOf("c"), 2U);
    }

    void theTableIsRefreshedWithinItsBudgetAndAgesGoOnInSilence()
    {
        test::ManualClock clock;
        StationSelection stations;
        StationTable table(stations, clock);
        Snapshot snapshot;
        snapshot.sources.emplace_back().live = true;
        snapshot.totals.updates = 1;
        snapshot.newStations = {"a"};
        snapshot.rows = {{.firstTime = {}, .lastTime = {}, .readings = 1}};
        table.update(snapshot);
        QCOMPARE(table.rows()->figures.at(0).readings, 1U);

        snapshot.newStations.clear();
        snapshot.stationsKept = 1;
        snapshot.rows[0].readings = 2;
        table.update(snapshot);
        QCOMPARE(table.rows()->figures.at(0).readings, 1U);

        clock.advance(3s);
        snapshot.rows.clear();
        table.update(snapshot);
        QCOMPARE(table.rows()->figures.at(0).readings, 2U);
        QCOMPARE(table.rows()->figures.at(0).ageSeconds, 3.0F);
    }

    void silenceIsAGap()
    {
        Timeline timeline(1, 100);
        for (const int second : {0, 1, 2, 3, 60, 61}) {
            const Timeline::Sample sample{1, 3, 2};
            timeline.add(Time(std::chrono::seconds(second)), {&sample, 1}, {});
        }
        const Curve broken = curveOf(timeline, 0, Follow::Last, true);
        QCOMPARE(broken.keys, (QList<double>{0, 1, 2, 3, 3, 60, 61}));
        QVERIFY(std::isnan(broken.values[4]));
        QCOMPARE(curveOf(timeline, 0, Follow::High).values, QList<double>(6, 3));
        QCOMPARE(curveOf(timeline, 0, Follow::Envelope).values.mid(0, 3), (QList<double>{1, 3, 2}));
    }

    void quantilesPairUpAroundTheMedian()
    {
        const QuantileShapes shapes = shapesOf(Quantiles::parse("99.9,50,1,90"));
        QCOMPARE(shapes.bands.size(), 1U);
        QCOMPARE(shapes.bands[0].lower, 2U);
        QCOMPARE(shapes.bands[0].upper, 0U);
        QCOMPARE(shapes.lines, (std::vector<std::size_t>{1, 3}));
    }

    void largeNumbersKeepTheirDigits()
    {
        QCOMPARE(numberText(100'530, 4), "100530");
        QCOMPARE(numberText(12.3456, 4), "12.35");
    }

    void latenciesHaveUnits()
    {
        QCOMPARE(latencyText(13.54), "13.5 µs");
        QCOMPARE(latencyText(999.7), "1 ms");
        QCOMPARE(latencyText(2.5e9), "2500 s");
    }
};

QTEST_GUILESS_MAIN(ModelsTest)
#include "models_test.moc"
