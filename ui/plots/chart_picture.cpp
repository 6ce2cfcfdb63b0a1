#include "chart_picture.h"

#include "plot_style.h"

#include <qcustomplot.h>

#include <QBuffer>
#include <QPdfWriter>
#include <QSvgGenerator>

#include <array>
#include <cmath>

namespace tidemark {
namespace {

constexpr int chartWidth = 960;
constexpr int dotsPerInch = 96;

/// There is room for a caption and a row of the legend for each run.
int chartHeight(Runs runs)
{
    return 380 + 44 * static_cast<int>(runs.size());
}

QFont fontOf(int pixels, QFont::Weight weight = QFont::Normal)
{
    QFont font("DejaVu Sans");
    font.setStyleHint(QFont::SansSerif);
    font.setPixelSize(pixels);
    font.setWeight(weight);
    return font;
}

/// Percentiles are spread out by their number of nines.
double ninesOf(double percent)
{
    return -std::log10(1 - percent / 100);
}

/// One run tells its series apart by colour. Several tell runs apart by colour, and series by dashes.
QPen penOf(const ChartSeries& series, Runs runs)
{
    constexpr std::array styles = {Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::DashDotLine};
    return runs.size() == 1 ? QPen(plotColour(series.variant), 1)
                            : QPen(plotColour(series.run), 1, styles[series.variant % styles.size()]);
}

class ChartPicture {
public:
    ChartPicture(const Chart& chart, Runs runs) : m_chart(chart), m_runs(runs)
    {
        m_plot.setLocale({QLocale::English, QLocale::UnitedStates});
        addHeadings();
        for (const ChartSeries& series : chart.series) {
            addGraph(series);
        }
        placeLegend();
        setUpAxes();
    }

    void paint(QCPPainter& painter) { m_plot.toPainter(&painter, chartWidth, chartHeight(m_runs)); }

private:
    /// These values span orders of magnitude.
    bool logarithmic() const { return m_chart.kind != ChartKind::Rate; }

    void addHeadings()
    {
        QStringList captions;
        for (const TimingRun& run : m_runs) {
            captions << QFontMetrics(fontOf(12)).elidedText(captionOf(run), Qt::ElideRight, chartWidth - 40);
        }
        QCPLayoutGrid& layout = *m_plot.plotLayout();
        layout.setMargins({8, 10, 16, 4});
        layout.insertRow(0);
        layout.insertRow(0);
        layout.addElement(0, 0, new QCPTextElement(&m_plot, m_chart.title, fontOf(16, QFont::Bold)));
        layout.addElement(1, 0, new QCPTextElement(&m_plot, captions.join('\n'), fontOf(12)));
    }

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
            QFontMetrics(fontOf(12)).elidedText(printable(m_runs[series.run].name), Qt::ElideMiddle, 200);
        // Each run has a row of the legend, which starts with its name.
        graph->setName((m_runs.size() > 1 && series.variant == 0 ? run + ": " : "") + series.name +
                       (points == 0 ? " (none)" : ""));
    }

    void placeLegend()
    {
        QCPLegend& legend = *m_plot.legend;
        legend.setVisible(true);
        legend.setFont(fontOf(12));
        legend.setBorderPen(Qt::NoPen);
        legend.setMargins({80, 0, 0, 0});
        legend.setWrap(static_cast<int>(m_chart.series.size() / m_runs.size()));
        legend.setFillOrder(QCPLayoutGrid::foColumnsFirst);
        m_plot.plotLayout()->addElement(3, 0, &legend);
        m_plot.plotLayout()->setRowStretchFactor(3, 0.001);
    }

    /// The axes enclose all data, since an SVG is not clipped.
    void setUpAxes()
    {
        QCPAxis& keys = *m_plot.xAxis;
        QCPAxis& values = *m_plot.yAxis;
        for (QCPAxis* const axis : {&keys, &values}) {
            styleAxis(*axis);
            axis->setLabelFont(fontOf(12));
            axis->setTickLabelFont(fontOf(12));
            axis->setNumberFormat("g");
            axis->setNumberPrecision(12);
        }
        keys.setLabel(m_chart.keyName + " (" + m_chart.keyUnit + ")");
        values.setLabel(m_chart.valueName + " (" + m_chart.valueUnit + ")");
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
    QCustomPlot m_plot;
};

QSize stackSize(std::span<const Chart> charts, Runs runs)
{
    return {chartWidth, chartHeight(runs) * static_cast<int>(charts.size())};
}

void paintStack(QPaintDevice& device, double scale, std::span<const Chart> charts, Runs runs)
{
    QCPPainter painter(&device);
    painter.setMode(QCPPainter::pmVectorized);
    painter.setMode(QCPPainter::pmNonCosmetic);
    painter.scale(scale, scale);
    for (const Chart& chart : charts) {
        ChartPicture(chart, runs).paint(painter);
        painter.translate(0, chartHeight(runs));
    }
}

/// Returns what `write` puts into a buffer.
QByteArray written(const std::function<void(QBuffer&)>& write)
{
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    write(buffer);
    return buffer.data();
}

} // namespace

QByteArray chartsAsPng(std::span<const Chart> charts, Runs runs)
{
    constexpr int scale = 2;
    QImage image(stackSize(charts, runs) * scale, QImage::Format_RGB32);
    image.fill(Qt::white);
    paintStack(image, scale, charts, runs);
    return written([&](QBuffer& buffer) { image.save(&buffer, "PNG"); });
}

QByteArray chartsAsSvg(std::span<const Chart> charts, Runs runs)
{
    return written([&](QBuffer& buffer) {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setResolution(dotsPerInch);
        svg.setSize(stackSize(charts, runs));
        svg.setViewBox(QRect({}, stackSize(charts, runs)));
        svg.setTitle(charts.size() == 1 ? charts.front().title : "Tidemark timings");
        svg.setDescription("Drawn by Tidemark");
        paintStack(svg, 1, charts, runs);
    });
}

QByteArray chartsAsPdf(std::span<const Chart> charts, Runs runs)
{
    return written([&](QBuffer& buffer) {
        QPdfWriter pdf(&buffer);
        pdf.setTitle("Tidemark timings");
        pdf.setCreator("Tidemark");
        pdf.setResolution(dotsPerInch);
        pdf.setPageSize(
            QPageSize(QSizeF(chartWidth, chartHeight(runs)) / dotsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        QCPPainter painter(&pdf);
        painter.setMode(QCPPainter::pmVectorized);
        painter.setMode(QCPPainter::pmNonCosmetic);
        for (const Chart& chart : charts) {
            if (&chart != charts.data()) {
                pdf.newPage();
            }
            ChartPicture(chart, runs).paint(painter);
        }
    });
}

} // namespace tidemark
