#include "ui/models/csv_table.h"
#include "ui/models/heatmap.h"
#include "ui/models/map_layout.h"

#include <QTest>

#include <algorithm>
#include <random>

using namespace tidemark;
using namespace std::chrono_literals;

namespace {

void add(Timeline& timeline, Duration time, float value)
{
    const Timeline::Sample sample{value, value, value};
    timeline.add(Time(time), {&sample, 1}, {});
}

std::ptrdiff_t gapsIn(const Curve& curve)
{
    return std::ranges::count_if(curve.values, [](double value) { return std::isnan(value); });
}

} // namespace

class PlotDataTest : public QObject {
    Q_OBJECT

private slots:
    void aSpikeOfOneUpdateShowsAtAnyZoom()
    {
        std::mt19937 random(1);
        Timeline timeline(1, 4000);
        for (int i = 0; i < 200'000; ++i) {
            add(timeline, i * 1ms, i == 123'456 ? 500 : (i == 123'457 ? -500 : static_cast<float>(random() % 10)));
        }
        const Curve whole = curveOf(timeline, 0, Follow::Envelope);
        for (int doublings = 0; doublings < 14; ++doublings) {
            const double reach = 0.2 * (1 << doublings);
            const int pixels = 20 + static_cast<int>(random() % 900);
            const Curve drawn = reduced(whole, {123.456 - reach, 123.456 + reach / 3}, pixels, {});
            QCOMPARE(std::ranges::max(drawn.values), 500);
            QCOMPARE(std::ranges::min(drawn.values), -500);
            QVERIFY(drawn.keys.size() <= 4 * pixels + 6 && std::ranges::is_sorted(drawn.keys));
        }
    }

    void aCurveIsCutAtTheEdgesOfTheView()
    {
        const Curve curve{{0, 10, 10, 20}, {0, 100, NAN, 7}};
        QCOMPARE(reduced(curve, {2, 4}, 100, {}).values, (QList<double>{20, 40}));
        QCOMPARE(reduced(curve, {2, 4}, 100, {Follow::Envelope, true}).values, (QList<double>{0, 0}));
        QCOMPARE(gapsIn(reduced(curve, {12, 14}, 100, {})), 2);
        QCOMPARE(gapsIn(reduced(curve, {0, 20}, 3, {})), 1);
        QVERIFY(reduced(curve, {21, 30}, 100, {}).keys.isEmpty());
        QVERIFY(std::isnan(valueAt(curve, 21, true)));
    }

    void burstsAreNoGapsButASilenceIs()
    {
        Timeline timeline(1, 4000);
        for (int burst = 0; burst < 100; ++burst) {
            for (int i = 0; i < 10; ++i) {
                add(timeline, (burst < 50 ? burst : burst + 10) * 1s + i * 1ms, 1);
            }
        }
        QCOMPARE(gapsIn(curveOf(timeline, 0, Follow::Last, true)), 1);
    }

    void aRangeOfNoWidthIsGivenOne()
    {
        QCOMPARE(padded({0, 0}, 0.1), (Interval{-0.5, 0.5}));
        QCOMPARE(padded({100, 100}, 0), (Interval{95, 105}));
        QCOMPARE(padded({-1e308, 1e308}, 0), (Interval{-1e249, 1e249}));
    }

    void aWaterfallOfLongVectorsIsBoundedAndKeepsASpike()
    {
        Waterfall waterfall;
        for (int i = 0; i < 3000; ++i) {
            std::vector<float> readings(i < 10 ? 100 : 5000, 1);
            readings.back() = i == 1234 ? -90 : 1;
            waterfall.add(Time(i * 1s), readings, {});
        }
        QVERIFY(waterfall.cells().buckets().size() <= Waterfall::mostBuckets);
        QVERIFY(waterfall.cells().channels() <= Waterfall::mostChannels);
        const Heatmap heatmap = heatmapOf(waterfall, {{0, 3000}, {0.5, 5000.5}, 50, 30});
        QCOMPARE(heatmap.at(1234, 5000), -90);
        QCOMPARE(std::ranges::count(heatmap.cells, -90), 1);
        QVERIFY(heatmapOf(waterfall, {{0, 3000}, {-20, -10}, 50, 30}).cells.empty());
    }

    void densityAddsUpToTheWhole()
    {
        Timeline ranks(5, 10);
        const std::array<Timeline::Sample, 5> column = {{{0, 0, 0}, {1, 1, 1}, {2, 2, 2}, {2, 2, 2}, {8, 8, 8}}};
        ranks.add(Time(0s), column, {});
        ranks.add(Time(10s), column, {});
        const Heatmap heatmap = densityOf(ranks, {{6.5, 8.5}}, {{0, 10}, {0, 10}, 10, 5});
        QCOMPARE(heatmap.at(5, 1), 50.0);
        QVERIFY(std::isnan(heatmap.at(7.5, 1)));
        QCOMPARE(heatmap.at(5, 3), 25 + 25.0 / 3);
        QCOMPARE(heatmap.at(5, 7), 25.0 / 3);
    }

    void theDensityScaleEndsAtAllReadings()
    {
        Timeline ranks(2, 10);
        const std::array<Timeline::Sample, 2> column = {{{1, 1, 1}, {1, 1, 1}}};
        ranks.add(Time(0s), column, {});
        QCOMPARE(densityOf(ranks, {}, {{0, 10}, {0, 10}, 10, 5}).scale, (Interval{0, 100}));
    }

    void aFleetAroundTheDateLineStaysInOnePiece()
    {
        StationRows rows;
        rows.figures.resize(2);
        rows.sites = {{0, {50, 175}}, {1, {52, -170}}};
        QCOMPARE(MapLayout(rows).longitudes(), (Interval{175, 190}));
        rows.sites = {{0, {50, -5}}, {1, {52, 8}}};
        QCOMPARE(MapLayout(rows).longitudes(), (Interval{-5, 8}));
        QCOMPARE(longitudeText(190), "170°W");
        QCOMPARE(latitudeText(-0.5), "0.5°S");
    }

    void csvKeepsTextAsText()
    {
        CsvTable table({"name", "time", "value"});
        table.text("=1+1").time(1.5).number(0.1F).text("a,b").time(-1).number(NAN);
        QCOMPARE(table.bytes(),
                 "name,time,value\n\"'=1+1\",1970-01-01T00:00:01.500Z,0.1\n\"a,b\",1969-12-31T23:59:59Z,\n");
    }
};

QTEST_GUILESS_MAIN(PlotDataTest)
#include "plot_data_test.moc"
