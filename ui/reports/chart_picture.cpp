#include "ui/reports/chart_picture.h"

#include "ui/models/display_text.h"
#include "ui/plots/parts/plot_style.h"
#include "ui/reports/page_plot.h"

#include <array>
#include <cmath>

namespace tidemark {
namespace {

/// The height grows with the runs, since each has a caption and a row in the legend.
int chartHeight(Runs runs)
{
    return 380 + 44 * static_cast<int>(runs.size());
}

QString captionsOf(Runs runs)
{
    QStringList captions;
    for (const TimingRun& run : runs) {
        captions << QFontMetrics(pageFont(12)).elidedText(captionOf(run), Qt::ElideRight, chartWidth - 40);
    }
    return captions.join('\n');
}

/// Percentiles are spread out by their number of nines.
double ninesOf(double percent)
{
    return -std::log10(1 - percent / 100);
}

/// With one run, colours tell the series apart. With several, colours tell the runs apart, and dashes the series.
QPen penOf(const ChartSeries& series, Runs runs)
{
    constexpr std::array styles = {Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::DashDotLine};
    return runs.size() == 1 ? QPen(plotColour(series.variant), 1)
                            : QPen(plotColour(series.run), 1, styles[series.variant % styles.size()]);
}

class ChartPicture {
public:
    ChartPicture(const Chart& chart, Runs runs)
        : m_chart(chart), m_runs(runs),
          m_plot(chart.title, captionsOf(runs), chart.keyName + " (" + chart.keyUnit + ")",
                 chart.valueName + " (" + chart.valueUnit + ")")
    {
        for (const ChartSeries& series : chart.series) {
            addGraph(series);
        }
        m_plot.placeLegend(static_cast<int>(chart.series.size() / runs.size()));
        setUpAxes();
    }

    void paint(QCPPainter& painter) { m_plot.toPainter(&painter, chartWidth, chartHeight(m_runs)); }

private:
    /// All values but the rate span several orders of magnitude.
    bool logarithmic() const { return m_chart.kind != ChartKind::Rate; }

    void addGraph(const ChartSeries& series)
    {
        Curve drawn;
        qsizetype points = 0;
        for (qsizetype i = 0; i < series.curve.keys.size(); ++i) {
            const double key = series.curve.keys[i];
            const bool shown = logarithmic() ? series.curve.values[i] > 0 : series.curve.values[i] >= 0;
            drawn.add(m_chart.kind == ChartKind::Percentiles ? ninesOf(key) : key,
                      shown ? series.curve.values[i] : NAN);
            points += shown ? 1 : 0;
        }
        QCPGraph* const graph = m_plot.addGraph();
        graph->setData(drawn.keys, drawn.values, true);
        graph->setAdaptiveSampling(false);
        graph->setPen(penOf(series, m_runs));
        if (m_chart.kind != ChartKind::Percentiles && (points < 60 || points < drawn.keys.size() / 2)) {
            graph->setScatterStyle({QCPScatterStyle::ssDisc, 3}); // A sample between two gaps has no line.
        }
        const QString run =
            QFontMetrics(pageFont(12)).elidedText(printable(m_runs[series.run].name), Qt::ElideMiddle, 200);
        // Each run has a row of the legend, which starts with its name.
        graph->setName((m_runs.size() > 1 && series.variant == 0 ? run + ": " : "") + series.name +
                       (points == 0 ? " (none)" : ""));
    }

    /// The axes enclose all data, since an SVG is not clipped.
    void setUpAxes()
    {
        QCPAxis& keys = *m_plot.xAxis;
        QCPAxis& values = *m_plot.yAxis;
        m_plot.rescaleAxes();
        bool anyValue = false;
        QCPRange range(1, 1);
        for (int i = 0; i < m_plot.graphCount(); ++i) {
            bool found = false;
            if (const QCPRange own = m_plot.graph(i)->getValueRange(found); found) {
                range = std::exchange(anyValue, true) ? range.expanded(own) : own;
            }
        }
        if (logarithmic()) {
            const double lowest = std::pow(10, std::floor(std::log10(range.lower)));
            values.setScaleType(QCPAxis::stLogarithmic);
            values.setTicker(QSharedPointer<QCPAxisTickerLog>::create());
            values.setRange(lowest, std::max(range.upper * 1.3, lowest * 100));
        } else {
            values.setRange(0, std::max(range.upper * 1.1, 1.0));
        }
        if (m_chart.kind == ChartKind::Percentiles) {
            const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
            for (const double percent : {0.0, 50.0, 90.0, 99.0, 99.9, 99.99, 99.999}) {
                ticker->addTick(ninesOf(percent), QString::number(percent));
            }
            keys.setTicker(ticker);
            keys.setRange(0, 5.15);
        }
    }

    const Chart& m_chart;
    Runs m_runs;
    PagePlot m_plot;
};

} // namespace

Pictures timingPictures(std::span<const Chart> charts, Runs runs)
{
    return {
        charts.size() == 1 ? charts.front().title : "Tidemark timings",
        {chartWidth, chartHeight(runs)},
        charts.size(),
        [charts, runs](QCPPainter& painter, std::size_t which) { ChartPicture(charts[which], runs).paint(painter); }};
}

} // namespace tidemark
