#include "tests/support/manual_clock.h"
#include "ui/models/alerts_model.h"
#include "ui/models/display_text.h"
#include "ui/models/plot_data.h"
#include "ui/models/source_filters.h"
#include "ui/models/sources_model.h"
#include "ui/models/station_table.h"
#include "ui/models/view_state.h"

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
        snapshot.newStations = {"a"};
        snapshot.rows = {{.readings = 1}};
        table.update(snapshot);
        QCOMPARE(table.rows()->figures.at(0).readings, 1U);

        snapshot.newStations.clear();
        snapshot.stationsKept = 1;
        snapshot.rows[0].readings = 2;
        table.update(snapshot);
        QCOMPARE(table.rows()->figures.at(0).readings, 1U);

        clock.advance(3s);
        snapshot.rows.clear();
        snapshot.silence = {3s, 3s};
        table.update(snapshot);
        QCOMPARE(table.rows()->figures.at(0).readings, 2U);
        QCOMPARE(table.rows()->figures.at(0).ageSeconds, 3.0F);
    }

    void aSilentStationLosesItsRateAndTurnsStale()
    {
        Snapshot snapshot;
        snapshot.totals.clock = Time(100s);
        snapshot.newStations = {"a", "ahead"};
        snapshot.rows = {{.lastTime = Time(100s), .gaps = 50, .usualGap = 2, .readings = 1}, {.lastTime = Time(900s)}};
        StationLedger ledger;
        ledger.add(StationLedger::Changes(snapshot));
        QCOMPARE(ledger.currentRows(0s)->figures[1].ageSeconds, 0.0F);
        for (const auto& [silence, rate, stale] :
             {std::tuple(5s, 0.5F, false), {12s, 0.25F, false}, {21s, 0.0F, true}}) {
            const StationRows::Figures figures = ledger.currentRows(silence)->figures[0];
            QCOMPARE(figures.updatesPerSecond, rate);
            QCOMPARE(figures.stale, stale);
        }
    }

    void aStationWhoseClockIsSlowKeepsItsRateWhileItSends()
    {
        StationLedger ledger;
        Snapshot snapshot;
        snapshot.newStations = {"slow"};
        const auto rateAt = [&](Duration clock, std::uint64_t gaps) {
            snapshot.totals.clock = Time(1h + clock);
            snapshot.rows = {{.lastTime = Time(gaps * 1s), .gaps = gaps, .usualGap = 1, .readings = 1}};
            ledger.add(StationLedger::Changes(snapshot));
            snapshot.stationsKept = 1;
            snapshot.newStations.clear();
            return ledger.currentRows(0s)->figures[0].updatesPerSecond;
        };
        rateAt(1s, 1);
        QCOMPARE(rateAt(2s, 2), 1.0F);
        QCOMPARE(rateAt(3s, 2), 1.0F);
        QCOMPARE(rateAt(13s, 2), 0.0F);
    }

    void theTableGoesOnAfterAFault()
    {
        test::ManualClock clock;
        StationSelection stations;
        StationTable table(stations, clock);
        int faults = 0;
        connect(&table, &StationTable::failed, this, [&faults] { ++faults; });
        Snapshot snapshot;
        snapshot.newStations = {"a"};
        snapshot.rows.resize(2);
        table.update(snapshot);
        QCOMPARE(faults, 1);

        clock.advance(1s);
        snapshot.newStations = {"a", "b"};
        table.update(snapshot);
        QCOMPARE(table.rowCount(), 2);
        QCOMPARE(faults, 1);
    }

    void forgottenStationsLeaveTheTableAndTheChoiceStays()
    {
        test::ManualClock clock;
        StationSelection stations;
        StationTable table(stations, clock);
        const QAbstractItemModelTester tester(&table);
        const auto show = [&](const Snapshot& snapshot) {
            clock.advance(1s);
            stations.update(snapshot.stationsKept, snapshot.newStations);
            table.update(snapshot);
        };
        Snapshot first;
        first.newStations = {"a", "b", "a"};
        first.rows = {{.forgotten = true}, {.readings = 2}, {.readings = 3}};
        show(first);
        stations.chooseOnly({"b"});
        table.search("a");
        QCOMPARE(table.restrictionText(), "The search shows 1 of 2 stations.");
        table.search({});
        QCOMPARE(table.restrictionText(), "");

        Snapshot renumbered;
        renumbered.stationsKept = 3;
        renumbered.newStations = {"c"};
        renumbered.forgottenStations = {0};
        renumbered.firstRow = 2;
        renumbered.rows = {{.readings = 4}};
        show(renumbered);
        QCOMPARE(table.csv().split('\n').mid(1).join(' '), "b,0,,2,,, a,0,,3,,, c,0,,4,,, ");
        QCOMPARE(stations.chosen(), Names{"b"});
        table.setPaused(true);
        QVERIFY(table.restrictionText().contains("paused"));
    }

    void filtersAreNamedAndCleared()
    {
        SourceStatus source;
        source.spec.inputs = {"a.csv?where=kind=buoy&value=t", "b.csv?where=id=7", "mqtt://127.0.0.1/t?where=id=7"};
        source.spec.columns.where = {{"station", "44013"}};
        QCOMPARE(filterText({&source, 1}), "Only rows with station=44013, kind=buoy, id=7 are read");
        source.spec = withoutFilters(source.spec);
        QCOMPARE(source.spec.inputs, (Names{"a.csv?value=t", "b.csv", "mqtt://127.0.0.1/t"}));
        QCOMPARE(filterText({&source, 1}), "");
    }

    void theTimeAxisMovesOnInSilenceAndNoLiveStationStretchesIt()
    {
        const Timeline::Sample sample;
        Snapshot snapshot;
        snapshot.fleet = Timeline(1, 100);
        snapshot.fleet.add(Time(1000s), {&sample, 1}, {});
        snapshot.silence = {30s, 30s};
        snapshot.traces.push_back({.name = "unset", .timeline = Timeline(1, 100), .live = true});
        snapshot.traces[0].timeline.add(Time(1s), {&sample, 1}, {});
        snapshot.traces[0].timeline.add(Time(2s), {&sample, 1}, {});
        QCOMPARE(dataTimesOf(snapshot), (Interval{1000, 1030}));
        QCOMPARE(streamTimesOf(snapshot), (Interval{1, 2}));
        snapshot.traces[0].live = false;
        QCOMPARE(dataTimesOf(snapshot), (Interval{1, 1030}));
    }

    void anAlertThatASeekSendsAgainIsListedOnce()
    {
        AlertsModel alerts;
        Snapshot snapshot;
        snapshot.newAlerts = {{"spike", false, "", {{Time(1s), "a"}}}};
        alerts.update(snapshot);
        alerts.choose(Time(1s));
        alerts.update(snapshot);
        QCOMPARE(alerts.rowCount(), 1);
        QCOMPARE(alerts.chosen(), Time(1s));

        const Alert storm{"spike", false, "2 more", {{Time(1s), "a"}, {Time(2s), "b"}}};
        snapshot.newAlerts.insert(snapshot.newAlerts.begin(), storm);
        alerts.update(snapshot);
        QCOMPARE(alerts.alerts(), std::deque{storm});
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
