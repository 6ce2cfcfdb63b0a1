#include "ui/reports/timing_charts.h"

#include "ui/models/display_text.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace tidemark {
namespace {

using ValueOf = std::function<double(const TimingSample&)>;

/// Adds one run's series to a chart.
class SeriesList {
public:
    SeriesList(Chart& chart, std::size_t index, const TimingRun& run) : m_chart(chart), m_index(index), m_run(run) {}

    Curve& add(const QString& name) { return m_chart.series.emplace_back(m_index, m_variants++, name, Curve()).curve; }

    void addOverTime(const QString& name, const ValueOf& value)
    {
        Curve& curve = add(name);
        for (const TimingSample& sample : m_run.samples) {
            curve.add(sample.endSeconds, value(sample));
        }
    }

    /// A sample without updates is a gap.
    void addPerUpdate(const QString& name, const ValueOf& value)
    {
        addOverTime(name, [&](const TimingSample& sample) { return sample.latency.count > 0 ? value(sample) : NAN; });
    }

private:
    Chart& m_chart;
    std::size_t m_index;
    const TimingRun& m_run;
    std::size_t m_variants = 0;
};

void addPercentiles(SeriesList& series, const TimingRun& run)
{
    constexpr int pointsPerNine = 20;
    constexpr int nines = 5;
    const TimingSample all = merged(run.samples);
    Curve& curve = series.add("latency");
    for (int point = 0; all.latency.count > 0 && point <= nines * pointsPerNine; ++point) {
        const double fraction = 1 - std::pow(10, -static_cast<double>(point) / pointsPerNine);
        curve.add(100 * fraction, percentileUs(all.bins, all.latency, fraction));
    }
}

/// The names of the series for Tidemark's memory, and for that of all programs.
std::pair<QString, QString> memoryNames(const TimingRun& run)
{
    const QString where = run.cpuTookOver ? "GPU, then host" : (run.backend.onGpu ? "GPU" : "host");
    return {"Tidemark on the " + where, "whole " + where};
}

void addSeries(ChartKind kind, SeriesList& series, const TimingRun& run)
{
    const auto mebibytes = [](std::size_t bytes) { return static_cast<double>(bytes) / (1 << 20); };
    switch (kind) {
    case ChartKind::Latency:
        series.addPerUpdate("p50", [](const TimingSample& s) { return s.latency.p50Us; });
        series.addPerUpdate("p99", [](const TimingSample& s) { return s.latency.p99Us; });
        series.addPerUpdate("max", [](const TimingSample& s) { return s.latency.maxUs; });
        break;
    case ChartKind::Percentiles:
        addPercentiles(series, run);
        break;
    case ChartKind::Stages:
        for (std::size_t stage = 0; stage < stageNames.size(); ++stage) {
            series.addPerUpdate(stageNames[stage], [stage](const TimingSample& s) {
                return s.stageUs[stage] / static_cast<double>(s.latency.count);
            });
        }
        break;
    case ChartKind::Rate:
        series.addOverTime("updates", [](const TimingSample& s) {
            // The sample that closes a run can be too short to have a rate.
            const double seconds = s.endSeconds - s.startSeconds;
            return seconds >= 0.005 ? static_cast<double>(s.latency.count) / seconds : NAN;
        });
        break;
    case ChartKind::Memory:
        series.addOverTime(memoryNames(run).first, [&](const TimingSample& s) { return mebibytes(s.memory.ownBytes); });
        series.addOverTime(memoryNames(run).second,
                           [&](const TimingSample& s) { return mebibytes(s.memory.usedBytes); });
        break;
    }
}

} // namespace

Chart chartOf(ChartKind kind, Runs runs)
{
    const ChartName& name = *std::ranges::find(chartNames, kind, &ChartName::kind);
    Chart chart{kind, name.id, name.title, "running time", "s", "latency", "µs", {}};
    if (kind == ChartKind::Percentiles) {
        chart.keyName = "percentile";
        chart.keyUnit = "%";
    } else if (kind == ChartKind::Stages) {
        chart.valueName = "mean for an update";
    } else if (kind == ChartKind::Rate) {
        chart.valueName = "updates";
        chart.valueUnit = "1/s";
    } else if (kind == ChartKind::Memory) {
        const auto onGpu = std::ranges::count_if(runs, [](const TimingRun& run) { return run.backend.onGpu; });
        const bool hostOnly = onGpu == 0 && std::ranges::none_of(runs, &TimingRun::cpuTookOver);
        chart.title = onGpu == std::ssize(runs) ? chart.title : (hostOnly ? "Host memory" : "GPU and host memory");
        chart.valueName = "in use";
        chart.valueUnit = "MiB";
    }
    for (std::size_t i = 0; i < runs.size(); ++i) {
        SeriesList series(chart, i, runs[i]);
        addSeries(kind, series, runs[i]);
    }
    return chart;
}

QString captionOf(const TimingRun& run)
{
    return printable(run.name + (run.rowsLost > 0 ? " (damaged, in part): " : ": ") + run.backendName() + " on " +
                     run.backend.device + "; " + run.workload);
}

} // namespace tidemark
