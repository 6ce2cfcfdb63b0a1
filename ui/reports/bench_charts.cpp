#include "ui/reports/bench_charts.h"

#include <algorithm>

namespace tidemark {
namespace {

using Look = BenchSeries::Look;

/// The curve of the row's method with this suffix. It is added if the chart does not have it yet.
Curve& curveOf(BenchChart& chart, const BenchRow& row, const QString& suffix = {}, Look look = Look::Solid)
{
    static const QStringList byColour = {
        "cuda-single",         "cpu-single", "cuda-batch", "cpu-batch", "cpu-threads", "cuda-resident", "recipe",
        "std-merge",           "cuda",       "cpu",        "thrust",    "resort",      "cuda-predict",  "pipeline",
        "cuda-predict-single", "cpu-predict"};
    const QString name = row.method.c_str() + suffix;
    const auto found = std::ranges::find(chart.series, name, &BenchSeries::name);
    if (found != chart.series.end()) {
        return found->curve;
    }
    return chart.series.emplace_back(name, byColour.indexOf(QString(row.method.c_str()).remove("-wide")), look, Curve())
        .curve;
}

void addLaunchFloor(BenchChart& chart, const Floors& floors)
{
    if (floors.gpu) {
        chart.series.emplace_back("launch floor", 0, Look::Floor, Curve()).curve.add(1, floors.gpu->launchUs);
    }
}

BenchChart byWorkload(const BenchReport& report, const QString& title, const QString& valueLabel,
                      double Measurement::* field, bool loneOnly)
{
    BenchChart chart{title, "workload", valueLabel, {}, {}};
    for (const WorkloadRows& workload : report.workloads) {
        for (const BenchRow& row : workload.rows) {
            if (row.channels == 1 && (!loneOnly || (row.batchSize == 1 && !row.wholeJob))) {
                curveOf(chart, row, {}, row.ours && !row.shareOfNarrow ? Look::Solid : Look::Dashed)
                    .add(static_cast<double>(chart.categories.size()), row.measured.*field);
            }
        }
        chart.categories << workload.name.c_str();
    }
    if (loneOnly) {
        addLaunchFloor(chart, report.floors);
    }
    return chart;
}

BenchChart byLoad(const BenchReport& report)
{
    BenchChart chart{QString("Latency against offered load (%1)").arg(report.load.front().workload.c_str()),
                     "offered (updates a second)",
                     "latency (µs)",
                     {},
                     {}};
    for (const BenchRow& row : report.load) {
        curveOf(chart, row, " p50").add(row.offered, row.measured.p50Us);
        curveOf(chart, row, " p99", Look::Dashed).add(row.offered, row.measured.p99Us);
    }
    addLaunchFloor(chart, report.floors);
    return chart;
}

BenchChart bySize(const Sweep& sweep, bool batched, const Floors& floors)
{
    BenchChart chart{QString(batched ? "Batches, by " : "A lone update, by ") + sweep.name.c_str(),
                     sweep.unit.c_str(),
                     batched ? "updates a second" : "p50 (µs)",
                     {},
                     {}};
    for (std::size_t i = 0; i < sweep.sizes.size(); ++i) {
        for (const BenchRow& row : sweep.rows[i]) {
            if ((row.batchSize > 1) == batched) {
                curveOf(chart, row).add(sweep.sizes[i], batched ? row.measured.updatesPerSecond : row.measured.p50Us);
            }
        }
    }
    if (!batched) {
        addLaunchFloor(chart, floors);
    }
    return chart;
}

} // namespace

std::vector<BenchChart> benchCharts(const BenchReport& report)
{
    std::vector<BenchChart> charts = {
        byWorkload(report, "Updates a second", "updates a second", &Measurement::updatesPerSecond, false),
        byWorkload(report, "A lone update, typically", "p50 (µs)", &Measurement::p50Us, true),
        byWorkload(report, "A lone update, at worst", "longest (µs)", &Measurement::maxUs, true)};
    if (!report.load.empty()) {
        charts.push_back(byLoad(report));
    }
    for (const Sweep& sweep : report.sweeps) {
        if (bestOf(sweep.rows.front(), false, false) != nullptr) {
            charts.push_back(bySize(sweep, false, report.floors));
        }
        charts.push_back(bySize(sweep, true, report.floors));
    }
    return charts;
}

} // namespace tidemark
