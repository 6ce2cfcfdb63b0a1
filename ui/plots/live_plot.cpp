#include "live_plot.h"

#include "alert_marks.h"

#include <qcustomplot.h>

#include <QLabel>
#include <QTextLayout>
#include <QVBoxLayout>

namespace tidemark {
namespace {

/// Labels as much of the time as the range needs.
class DataTimeTicker final : public QCPAxisTickerDateTime {
protected:
    double getTickStep(const QCPRange& range) override
    {
        const double span = range.size();
        constexpr double day = 86'400;
        setDateTimeFormat(span < 10        ? "hh:mm:ss.zzz"
                          : span < 600     ? "hh:mm:ss"
                          : span < 6 * day ? "d MMM hh:mm"
                                           : "d MMM yyyy");
        return std::max(QCPAxisTickerDateTime::getTickStep(range), 0.001);
    }
};

/// A plot's text does not break its lines by itself.
QString wrapped(const QString& text, const QFont& font, double width)
{
    QStringList lines;
    for (const QString& paragraph : text.split('\n', Qt::SkipEmptyParts)) {
        QTextLayout layout(paragraph, font);
        layout.beginLayout();
        for (QTextLine line; (line = layout.createLine()).isValid();) {
            line.setLineWidth(std::max(width, 300.0));
            lines << paragraph.mid(line.textStart(), line.textLength());
        }
    }
    return lines.join('\n');
}

} // namespace

LivePlot::LivePlot(const QString& name, const QString& title)
    : m_legend(new QLabel), m_note(new QLabel), m_plot(new QCustomPlot), m_message(new QCPItemText(m_plot))
{
    setObjectName(name);
    setAccessibleName(title);
    setAutoFillBackground(true);
    QPalette colours = palette();
    colours.setColor(QPalette::Window, Qt::white);
    colours.setColor(QPalette::WindowText, QColor(0x22, 0x28, 0x30));
    setPalette(colours);

    auto* const heading = new QLabel("<b>" + title.toHtmlEscaped() + "</b>");
    m_legend->setObjectName("legend");
    m_legend->setTextFormat(Qt::RichText);
    m_legend->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_legend->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_legend->setWordWrap(true);
    auto* const top = new QHBoxLayout;
    top->setContentsMargins(12, 8, 12, 0);
    top->setSpacing(12);
    top->addWidget(heading, 0, Qt::AlignTop);
    top->addWidget(m_legend, 1);
    auto* const layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addLayout(top);
    layout->addWidget(m_note);
    layout->addWidget(m_plot, 1);
    m_note->setObjectName("note");
    m_note->setTextFormat(Qt::PlainText);
    m_note->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_note->setWordWrap(true);
    m_note->setContentsMargins(12, 2, 12, 0);
    m_note->hide();

    m_plot->setMinimumSize(240, 120);
    m_plot->setAutoAddPlottableToLegend(false);
    m_plot->setPlottingHint(QCP::phFastPolylines);
    m_plot->axisRect()->setMinimumMargins({72, 10, 24, 0});
    for (QCPAxis* const axis : m_plot->axisRect()->axes()) {
        styleAxis(*axis);
    }
    m_message->position->setType(QCPItemPosition::ptAxisRectRatio);
    m_message->position->setCoords(0.5, 0.5);
    m_message->setFont(font());
    m_message->setColor(QColor(0x4a, 0x52, 0x5c));
    m_message->setText({});
}

void LivePlot::markAlerts(const AlertsModel& alerts)
{
    addAlertMarks(*m_plot, alerts);
}

void LivePlot::setNote(const QString& text, bool isError)
{
    if (text != m_note->text()) {
        m_note->setStyleSheet(isError ? "color: #c62828" : "color: #4a525c");
        m_note->setText(text);
        m_note->setVisible(!text.isEmpty());
    }
}

QCPGraph* LivePlot::addGraph(const QColor& colour, const QString& name, QCPAxis* valueAxis)
{
    QCPGraph* const graph = m_plot->addGraph(nullptr, valueAxis);
    graph->setPen(QPen(colour, 1));
    graph->setAntialiasedFill(false);
    graph->setAdaptiveSampling(false); // The data is already reduced, and sampling loses the gaps.
    graph->setName(name);
    return graph;
}

void LivePlot::refreshLegend()
{
    QStringList entries;
    for (int i = 0; i < m_plot->graphCount(); ++i) {
        if (const QCPGraph* const graph = m_plot->graph(i); !graph->name().isEmpty()) {
            entries << QString("<span style='color:%1'>■</span>&nbsp;%2")
                           .arg(graph->pen().color().name(), graph->name().toHtmlEscaped().replace(' ', "&nbsp;"));
        }
    }
    m_legend->setText(entries.join(" &nbsp; "));
}

void LivePlot::setCurve(QCPGraph* graph, const Curve& curve)
{
    graph->setData(curve.keys, curve.values, true);
}

void LivePlot::useDataTimeAxis()
{
    const auto ticker = QSharedPointer<DataTimeTicker>::create();
    ticker->setDateTimeSpec(Qt::UTC);
    m_plot->xAxis->setTicker(ticker);
    m_plot->xAxis->setLabel(tr("data time (UTC)"));
}

void LivePlot::fitToDataTime(const Timeline* timesLike)
{
    std::optional<QCPRange> keys;
    std::optional<QCPRange> values;
    const auto include = [](std::optional<QCPRange>& range, const QCPRange& more) {
        range = range ? range->expanded(more) : more;
    };
    for (int i = 0; i < m_plot->graphCount(); ++i) {
        const QCPGraph* const graph = m_plot->graph(i);
        bool found = false;
        if (const QCPRange range = graph->getValueRange(found); found) {
            include(values, range);
            include(keys, {graph->data()->at(0)->key, graph->data()->at(graph->dataCount() - 1)->key});
        }
    }
    if (keys && timesLike != nullptr && !timesLike->buckets().empty()) {
        include(keys, {keyOf(timesLike->buckets().front().first), keyOf(timesLike->buckets().back().last)});
    }
    m_plot->xAxis->setTickLabels(keys.has_value());
    m_plot->yAxis->setTickLabels(values.has_value());
    if (!values) {
        return;
    }
    constexpr int labelPixels = 150;
    m_plot->xAxis->ticker()->setTickCount(std::clamp(m_plot->width() / labelPixels, 2, 6));
    const double timeMargin = keys->size() > 0.01 ? 0 : 0.5;
    m_plot->xAxis->setRange(keys->lower - timeMargin, keys->upper + timeMargin);
    const double margin =
        values->size() > 1e-30 ? values->size() * 0.06 : std::max(std::abs(values->upper) * 0.05, 0.5);
    m_plot->yAxis->setRange(values->lower - margin, values->upper + margin);
}

void LivePlot::redraw(const QString& message)
{
    m_message->setText(wrapped(message, font(), m_plot->axisRect()->width() * 0.9));
    refreshLegend();
    m_plot->replot(QCustomPlot::rpQueuedRefresh);
}

} // namespace tidemark
