#include "ui/reports/bench_files.h"

#include "ui/models/bench/bench_json.h"
#include "ui/models/bench/bench_tables.h"
#include "ui/models/bench/bench_text.h"
#include "ui/plots/parts/file_formats.h"
#include "ui/plots/parts/picture_file.h"
#include "ui/plots/parts/plot_style.h"
#include "ui/reports/bench_charts.h"
#include "ui/reports/page_plot.h"

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

using Look = BenchSeries::Look;

constexpr QSize chartSize(chartWidth, 440);

/// A range between powers of ten, so that both ends have a label. It spans at least two decades, or the labels would
/// collide.
QCPRange decadesAround(const QList<double>& numbers)
{
    if (numbers.isEmpty()) {
        return {1, 100};
    }
    const auto [lowest, highest] = std::ranges::minmax(numbers);
    const double lower = std::pow(10, std::floor(std::log10(lowest / 1.1)));
    return {lower, std::max(100 * lower, std::pow(10, std::ceil(std::log10(highest * 1.1))))};
}

void setLogarithmic(QCPAxis& axis, const QCPRange& range)
{
    const auto ticker = QSharedPointer<QCPAxisTickerLog>::create();
    ticker->setTickCount(12);
    axis.setScaleType(QCPAxis::stLogarithmic);
    axis.setTicker(ticker);
    axis.setRange(range);
}

void setUpAxes(PagePlot& plot, const BenchChart& chart)
{
    Curve all;
    for (const BenchSeries& series : chart.series) {
        all.keys << (series.look == Look::Floor ? QList<double>() : series.curve.keys);
        all.values << series.curve.values;
    }
    setLogarithmic(*plot.yAxis, decadesAround(all.values));
    if (chart.categories.isEmpty()) {
        const auto [lowest, highest] = std::ranges::minmax(all.keys);
        setLogarithmic(*plot.xAxis, {lowest / 1.5, std::max(highest * 1.5, lowest * 40)});
        return;
    }
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (qsizetype i = 0; i < chart.categories.size(); ++i) {
        ticker->addTick(static_cast<double>(i), chart.categories[i]);
    }
    plot.xAxis->setTicker(ticker);
    plot.xAxis->setRange(-0.5, static_cast<double>(chart.categories.size()) - 0.5);
}

/// In a category, the series stand side by side as marks: discs for Tidemark and crosses for the baselines.
void addSeries(PagePlot& plot, const BenchChart& chart, std::size_t which)
{
    const BenchSeries& series = chart.series[which];
    QCPGraph& graph = *plot.addGraph();
    graph.setName(series.name);
    if (series.look == Look::Floor) {
        const QCPRange across = plot.xAxis->range();
        graph.setData({across.lower, across.upper}, QList<double>(2, series.curve.values.front()));
        graph.setPen(QPen(Qt::gray, 1, Qt::DotLine));
        return;
    }
    const bool solid = series.look == Look::Solid;
    QList<double> keys = series.curve.keys;
    if (!chart.categories.isEmpty()) {
        const double offset =
            0.6 * ((static_cast<double>(which) + 0.5) / static_cast<double>(chart.series.size()) - 0.5);
        std::ranges::for_each(keys, [offset](double& key) { key += offset; });
        graph.setLineStyle(QCPGraph::lsNone);
    }
    graph.setData(keys, series.curve.values);
    graph.setPen(QPen(plotColour(series.colour), 1, solid ? Qt::SolidLine : Qt::DashLine));
    graph.setScatterStyle({solid ? QCPScatterStyle::ssDisc : QCPScatterStyle::ssCross,
                           QPen(plotColour(series.colour), 1.5), Qt::NoBrush, 7});
}

Pictures picturesOf(std::vector<BenchChart> charts, const BenchReport& report)
{
    const std::size_t count = charts.size();
    return {"Tidemark benchmark", chartSize, count,
            [charts = std::move(charts), caption = hardwareText(report)](QCPPainter& painter, std::size_t which) {
                const BenchChart& chart = charts[which];
                PagePlot plot(chart.title, caption, chart.keyLabel, chart.valueLabel);
                setUpAxes(plot, chart);
                for (std::size_t series = 0; series < chart.series.size(); ++series) {
                    addSeries(plot, chart, series);
                }
                plot.placeLegend(5);
                plot.toPainter(&painter, chartSize.width(), chartSize.height());
            }};
}

QByteArray benchPage(const BenchReport& report)
{
    QByteArrayList pictures;
    for (const BenchChart& chart : benchCharts(report)) {
        pictures << asPng(picturesOf({chart}, report), 1);
    }
    return benchHtml(report, pictures, chartWidth);
}

struct BenchFormat {
    const char* extension;
    QByteArray (*render)(const BenchReport&);
};

constexpr std::array<BenchFormat, 6> benchFileFormats = {
    {{"html", benchPage},
     {"png", [](const BenchReport& report) { return asPng(picturesOf(benchCharts(report), report)); }},
     {"svg", [](const BenchReport& report) { return asSvg(picturesOf(benchCharts(report), report)); }},
     {"pdf", [](const BenchReport& report) { return asPdf(picturesOf(benchCharts(report), report)); }},
     {"json", benchJson},
     {"txt", benchText}}};

} // namespace

QStringList benchFormats()
{
    return extensionsOf(benchFileFormats);
}

void checkBenchFormat(const QString& path)
{
    formatForPath(path, benchFileFormats);
}

QByteArray renderBench(const QString& path, const BenchReport& report)
{
    return formatForPath(path, benchFileFormats).render(report);
}

} // namespace tidemark
