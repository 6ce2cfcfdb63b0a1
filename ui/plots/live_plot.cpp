#include "ui/plots/live_plot.h"

#include "engine/core/text.h"
#include "ui/models/csv_table.h"
#include "ui/models/display_text.h"
#include "ui/plots/parts/alert_marks.h"
#include "ui/plots/parts/curve_graph.h"
#include "ui/plots/parts/plot_canvas.h"
#include "ui/plots/parts/plot_header.h"
#include "ui/plots/parts/theme.h"
#include "ui/plots/parts/time_tickers.h"

#include <QMenu>
#include <QTextDocument>
#include <QTextLayout>
#include <QToolButton>
#include <QVBoxLayout>

namespace tidemark {
namespace {

/// QCPItemText does not wrap its text.
QString wrapped(const QString& text, const QFont& font, double width)
{
    QStringList lines;
    for (const QString& paragraph : text.split('\n', Qt::SkipEmptyParts)) {
        QTextLayout layout(paragraph, font);
        layout.beginLayout();
        for (QTextLine line; (line = layout.createLine()).isValid();) {
            line.setLineWidth(std::max(width, 150.0));
            lines << paragraph.mid(line.textStart(), line.textLength());
        }
    }
    return lines.join('\n');
}

void showRange(QCPAxis& axis, const std::optional<Interval>& range, int ticks)
{
    axis.setTickLabels(range.has_value());
    axis.setTicks(range.has_value());
    axis.grid()->setVisible(range.has_value());
    axis.ticker()->setTickCount(std::clamp(ticks, 2, 6));
    if (range) {
        axis.setRange(range->lower, range->upper);
        const double largest = std::max(std::abs(range->lower), std::abs(range->upper));
        axis.setNumberPrecision(std::max(6, digitsToShow(largest, range->size(), 4)));
    }
}

} // namespace

LivePlot::LivePlot(const QString& name, const QString& title)
    : m_header(new PlotHeader), m_plot(new PlotCanvas), m_messageItem(new QCPItemText(m_plot))
{
    setObjectName(name);
    setTitle(title);
    setFocusProxy(m_plot);
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    auto* const layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(m_header);
    layout->addWidget(m_plot, 1);

    QToolButton* const more = m_header->addButton("menu", "⋯", tr("Copy, export and more"));
    connect(more, &QToolButton::clicked, this, [this, more] {
        auto* const menu = new QMenu(this);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        menu->addActions(actions());
        menu->popup(more->mapToGlobal(more->rect().bottomLeft()));
    });
    m_liveButton = m_header->addButton("live", tr("Back to live"), tr("Follow the data again (Ctrl+L)"));
    m_liveButton->setAutoRaise(false);
    m_liveButton->hide();
    connect(m_liveButton, &QToolButton::clicked, this, [this] { m_view->backToLive(); });

    m_messageItem->position->setType(QCPItemPosition::ptViewportRatio);
    m_messageItem->position->setCoords(0.5, 0.45);
    m_messageItem->setClipAxisRect(nullptr); // Otherwise the message would be hidden with the axes.
    m_messageItem->setClipToAxisRect(false);
    m_messageItem->setLayer("legend");
    m_messageItem->setFont(font());
    m_messageItem->setText({});
    m_plot->setOverlay([this](QCPPainter& painter) { drawCursor(painter); });
    connect(m_plot, &PlotCanvas::keysMoved, this, &LivePlot::moveKeys);
    connect(m_plot, &PlotCanvas::valuesMoved, this, [this](const Interval& range) {
        m_heldValues = m_plot->yAxis->tickLabels() ? std::optional(range) : std::nullopt;
        arrange();
    });
    connect(m_plot, &PlotCanvas::hovered, this, &LivePlot::hover);
    connect(m_plot, &PlotCanvas::doubleClicked, this, &LivePlot::resetZoom);
    connect(m_plot, &PlotCanvas::resized, this, &LivePlot::arrange);
    link(*new ViewState(this));
}

void LivePlot::setTitle(const QString& title)
{
    setAccessibleName(title);
    m_plot->setAccessibleName(tr("%1 plot").arg(title));
    emit retitled();
}

void LivePlot::link(ViewState& view)
{
    if (m_view != nullptr) {
        m_view->disconnect(this);
    }
    m_view = &view;
    connect(&view, &ViewState::extentChanged, this, [this](TimeAxis axis) {
        if (axis == m_timeAxis) {
            arrange();
        }
    });
    connect(&view, &ViewState::cursorMoved, this, [this](TimeAxis axis) {
        if (axis == m_timeAxis) {
            m_plot->update();
        }
    });
    const auto relabel = [this] {
        if (m_timeAxis) {
            useTimeAxis(*m_timeAxis);
            arrange();
        }
    };
    connect(&view, &ViewState::localTimeChanged, this, relabel);
    connect(&view, &ViewState::pausedChanged, this, &LivePlot::arrange);
    connect(&view, &ViewState::wentLive, this, &LivePlot::resetZoom);
    relabel();
}

void LivePlot::offer(const SnapshotPointer& snapshot)
{
    const std::string variable = channel().variable;
    m_offered = snapshot;
    if (channel().variable != variable && m_timeAxis != TimeAxis::Running && !m_plot->movesBothAxes()) {
        m_heldKeys = m_heldValues = std::nullopt; // The zoom was on another variable's values.
    }
    if (snapshot && !snapshot->backend.info.device.empty()) {
        followBackend(snapshot->backend.info);
    }
    refresh();
}

void LivePlot::refresh()
{
    if (m_offered && isVisible()) {
        display(*m_offered);
    }
}

void LivePlot::showEvent(QShowEvent* /*event*/)
{
    refresh();
    arrange();
}

void LivePlot::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange && isVisible()) {
        arrange();
    }
}

void LivePlot::markAlerts(const AlertsModel& alerts)
{
    addAlertMarks(*m_plot, alerts, [this] { return channel(); });
}

QCustomPlot& LivePlot::plot()
{
    return *m_plot;
}

void LivePlot::setNote(const QString& text, bool isError)
{
    m_header->setNote(text, isError);
}

CurveGraph* LivePlot::addCurve(const QColor& colour, const QString& label, QCPAxis* valueAxis)
{
    return new CurveGraph(m_plot->xAxis, valueAxis != nullptr ? valueAxis : m_plot->yAxis, colour, label);
}

std::vector<CurveGraph*> LivePlot::curves() const
{
    std::vector<CurveGraph*> all;
    for (int i = 0; i < m_plot->graphCount(); ++i) {
        if (auto* const curve = dynamic_cast<CurveGraph*>(m_plot->graph(i))) {
            all.push_back(curve);
        }
    }
    return all;
}

void LivePlot::useTimeAxis(TimeAxis kind)
{
    m_timeAxis = kind;
    labelTimeAxis(*m_plot->xAxis, kind, m_view->localTime());
}

void LivePlot::fitToDataTime(const Snapshot& snapshot)
{
    std::optional<Interval> keys;
    for (const CurveGraph* const graph : curves()) {
        if (const QList<double>& own = graph->curve().keys; !own.isEmpty()) {
            widen(keys, own.front());
            widen(keys, own.back());
        }
    }
    if (const std::optional<Interval> fleet = fleetTimesOf(snapshot); keys && fleet) {
        keys = {fleet->lower, std::max(keys->upper, fleet->upper)};
    }
    m_autoKeyRange = keys ? std::optional(asTimeAxis(*keys)) : std::nullopt;
}

Extent LivePlot::keyExtent() const
{
    return m_timeAxis ? m_view->extent(*m_timeAxis) : Extent{m_heldKeys};
}

void LivePlot::moveKeys(const Interval& range, bool atEnd)
{
    constexpr double latestTime = 9e9;
    if (!m_autoKeyRange) {
        return;
    }
    if (!m_timeAxis) {
        m_heldKeys = range;
        arrange();
    } else if (range.lower > -latestTime && range.upper < latestTime) {
        const bool follows = atEnd && !keyExtent().held && range.size() < latestTime;
        m_view->setExtent(*m_timeAxis, follows ? Extent{std::nullopt, range.size()} : Extent{range});
    }
}

void LivePlot::followAtThisZoom()
{
    if (m_timeAxis && m_autoKeyRange) {
        m_view->setExtent(*m_timeAxis, {std::nullopt, m_plot->xAxis->range().size()});
        m_view->setPaused(false);
    }
}

void LivePlot::resetZoom()
{
    m_heldKeys = m_heldValues = std::nullopt;
    if (m_timeAxis) {
        m_view->setExtent(*m_timeAxis, {});
    }
    arrange();
}

void LivePlot::hover(std::optional<QPointF> pixel)
{
    m_mouse = m_autoKeyRange ? pixel : std::nullopt;
    if (m_timeAxis) {
        m_view->setCursor(*m_timeAxis,
                          m_mouse ? std::optional(m_plot->xAxis->pixelToCoord(m_mouse->x())) : std::nullopt);
    }
    m_plot->update();
}

void LivePlot::redraw(const QString& message)
{
    m_message = message;
    arrange();
}

void LivePlot::arrange()
{
    if (m_offered && !isVisible()) {
        return;
    }
    const Extent extent = keyExtent();
    const bool hasData = m_autoKeyRange.has_value();
    showRange(*m_plot->xAxis, hasData ? std::optional(extent.within(*m_autoKeyRange)) : std::nullopt,
              m_plot->width() / (m_timeAxis == TimeAxis::Data ? 150 : 100));
    m_plot->layOut();
    QStringList labels;
    for (CurveGraph* const graph : curves()) {
        graph->fit(m_plot->axisRect()->width());
        labels << graph->label();
    }
    const std::optional<Interval> values = hasData ? autoValueRange() : std::nullopt;
    showRange(*m_plot->yAxis, hasData && m_heldValues ? m_heldValues : values, m_plot->height() / 40);
    m_plot->axisRect()->setVisible(hasData);
    fitToAxes();

    m_messageItem->setColor(palette().color(quietRole));
    m_messageItem->setText(wrapped(m_message, font(), m_plot->width() * 0.85));
    m_header->setLegend(hasData ? legendEntries().join(" &nbsp; ") : QString(),
                        std::exchange(m_labels, labels) != labels);
    m_liveButton->setVisible(extent != Extent() || m_heldValues || m_view->paused());
    if (m_mouse) {
        hover(m_mouse); // Other data may be under the mouse now.
    }
    m_plot->update();
}

std::optional<Interval> LivePlot::valuesInView(const QCPAxis* axis) const
{
    std::optional<Interval> values;
    for (const CurveGraph* const graph : curves()) {
        bool found = false;
        if (const QCPRange range = graph->getValueRange(found); found && graph->valueAxis() == axis) {
            widen(values, range.lower);
            widen(values, range.upper);
        }
    }
    return values;
}

std::optional<Interval> LivePlot::autoValueRange()
{
    const std::optional<Interval> values = valuesInView(m_plot->yAxis);
    return values ? std::optional(padded(*values, 0.06)) : std::nullopt;
}

QStringList LivePlot::legendEntries() const
{
    QStringList entries;
    for (const CurveGraph* const graph : curves()) {
        if (!graph->name().isEmpty()) {
            entries << legendEntry(graph->colour(), graph->name());
        }
    }
    return entries;
}

QString LivePlot::keyText(double key) const
{
    return m_timeAxis ? tidemark::keyText(key, m_plot->xAxis->range().size(), *m_timeAxis, m_view->localTime())
                      : scaledText(key, m_plot->xAxis->range().size(), 6);
}

Readout LivePlot::readoutAt(const QPointF& pixel, bool /*hasMouse*/) const
{
    std::multimap<double, ReadoutLine> topFirst;
    for (const CurveGraph* const graph : curves()) {
        if (const double value = graph->valueNear(pixel); !graph->label().isEmpty() && !std::isnan(value)) {
            constexpr int longestLabelPixels = 140;
            const QString label = fontMetrics().elidedText(graph->label(), Qt::ElideMiddle, longestLabelPixels);
            topFirst.emplace(graph->valueAxis()->coordToPixel(value),
                             ReadoutLine{label + ": " + graph->text(value), graph->colour()});
        }
    }
    Readout readout = {{keyText(m_plot->xAxis->pixelToCoord(pixel.x()))}};
    for (const auto& [height, line] : topFirst) {
        readout << line;
    }
    return readout;
}

void LivePlot::drawCursor(QCPPainter& painter) const
{
    const QRect area = m_plot->axisRect()->rect();
    const std::optional<double> key = m_timeAxis ? m_view->cursor(*m_timeAxis) : std::nullopt;
    if (!m_autoKeyRange || !(m_mouse || (key && m_plot->xAxis->range().contains(*key)))) {
        return;
    }
    const QPointF pixel = m_mouse ? *m_mouse : QPointF(m_plot->xAxis->coordToPixel(*key), area.center().y());
    painter.setAntialiasing(false);
    painter.setPen(QPen(palette().color(quietRole), 0, Qt::DotLine));
    painter.drawLine(QLineF(pixel.x(), area.top(), pixel.x(), area.bottom()));
    painter.setFont(m_header->font());
    drawReadout(painter, readoutAt(pixel, m_mouse.has_value()), pixel.x(), m_plot->rect().adjusted(2, 2, -2, -2));
}

void LivePlot::writeKey(CsvTable& table, double key) const
{
    m_timeAxis == TimeAxis::Data ? table.time(key) : table.number(key);
}

QByteArray LivePlot::csv() const
{
    const QString key = !m_timeAxis ? m_plot->xAxis->label() : (m_timeAxis == TimeAxis::Data ? "time" : "seconds");
    CsvTable table({"series", key, "value", "unit"});
    for (const CurveGraph* const graph : curves()) {
        const Curve& curve = graph->curve();
        const QString unit = graph->unit().isEmpty() ? graph->valueAxis()->label() : graph->unit();
        for (qsizetype i = 0; i < curve.keys.size() && !graph->label().isEmpty(); ++i) {
            if (m_plot->xAxis->range().contains(curve.keys[i])) {
                writeKey(table.text(graph->label()), curve.keys[i]);
                graph->holdsReadings() ? table.reading(curve.values[i]) : table.number(curve.values[i]);
                table.text(unit);
            }
        }
    }
    return table.bytes();
}

Pictures LivePlot::picture()
{
    const auto heading = std::make_shared<QTextDocument>();
    heading->setDefaultFont(font());
    heading->setDocumentMargin(8);
    heading->setHtml(QString("<div style='color:%1'><b>%2</b> &nbsp; %3 &nbsp; %4</div>")
                         .arg(palette().text().color().name(), accessibleName().toHtmlEscaped(), m_header->legend(),
                              m_header->note().toHtmlEscaped()));
    heading->setTextWidth(m_plot->width());
    const int top = qCeil(heading->size().height());
    const QSize size = m_plot->size() + QSize(0, top + 4);
    return {accessibleName(), size, 1, [this, heading, top, size](QCPPainter& painter, std::size_t /*which*/) {
                painter.fillRect(QRect({}, size), palette().base());
                heading->drawContents(&painter);
                painter.translate(0, top);
                m_plot->toPainter(&painter, size.width(), size.height() - top - 4);
            }};
}

} // namespace tidemark
