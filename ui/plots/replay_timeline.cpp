#include "ui/plots/replay_timeline.h"

#include "ui/plots/parts/plot_style.h"
#include "ui/plots/parts/theme.h"

#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

/// Null if there is none.
std::shared_ptr<const Overview> overviewOf(const SourceInfo& info, const std::string& variable)
{
    if (info.overviews) {
        for (const std::string& name : {variable, std::string()}) {
            if (const auto found = info.overviews->find(name); found != info.overviews->end()) {
                return {info.overviews, &found->second};
            }
        }
    }
    return nullptr;
}

} // namespace

ReplayTimeline::ReplayTimeline()
{
    setObjectName("timeline");
    setAccessibleName(tr("Timeline"));
    setToolTip(tr("The median from start to end. Drag to scrub; drag with Shift to select a loop."));
    setMinimumSize(160, 28);
    setFocusPolicy(Qt::ClickFocus);
    setCursor(Qt::PointingHandCursor);
    setContextMenuPolicy(Qt::PreventContextMenu);
}

void ReplayTimeline::display(const SourceStatus& source, double fraction, const std::string& variable)
{
    m_span = *source.info.span;
    m_overview = overviewOf(source.info, variable);
    m_fraction = m_scrubbing ? m_fraction : fraction;
    if (!m_selecting) {
        m_selection =
            source.loop
                ? std::optional(std::pair(m_span.fractionAt(source.loop->first), m_span.fractionAt(source.loop->last)))
                : std::nullopt;
    }
    update();
}

void ReplayTimeline::paintOverview(QPainter& painter) const
{
    // The scale ignores the first 2% of the medians, which come from only a few stations and can lie far off.
    const std::span<const OverviewPoint> points = *m_overview;
    double lowest = HUGE_VAL;
    double highest = -HUGE_VAL;
    for (const OverviewPoint& point : points.subspan(points.size() / 50)) {
        lowest = std::fmin(lowest, point.median);
        highest = std::fmax(highest, point.median);
    }
    constexpr double margin = 4;
    QPainterPath path;
    bool drawing = false;
    for (const OverviewPoint& point : points) {
        const double level =
            highest > lowest ? std::clamp((point.median - lowest) / (highest - lowest), 0.0, 1.0) : 0.5;
        const QPointF at(m_span.fractionAt(point.position) * width(),
                         height() - margin - level * (height() - 2 * margin));
        if (std::isfinite(point.median)) {
            drawing ? path.lineTo(at) : path.moveTo(at);
        }
        drawing = std::isfinite(point.median);
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.strokePath(path, QPen(themed(plotColour(0)), 0));
}

void ReplayTimeline::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    const auto stretch = [this](double from, double to) {
        return QRectF(from * width(), 0, (to - from) * width(), height()).normalized();
    };
    painter.fillRect(rect(), palette().base());
    painter.fillRect(stretch(0, m_fraction), themed(QColor(0xe3, 0xee, 0xf7)));
    if (m_selection) {
        painter.fillRect(stretch(m_selection->first, m_selection->second), QColor(0xe6, 0x9f, 0x00, 70));
    }
    painter.setPen(palette().color(QPalette::Mid));
    painter.drawRect(rect().adjusted(0, 0, -1, -1));
    if (m_overview) {
        paintOverview(painter);
    }
    painter.fillRect(QRectF(m_fraction * (width() - 2), 0, 2, height()), themed(plotColour(1)));
}

double ReplayTimeline::fractionAt(const QMouseEvent& event) const
{
    return std::clamp(event.position().x() / width(), 0.0, 1.0);
}

void ReplayTimeline::mousePressEvent(QMouseEvent* event)
{
    m_selecting = event->button() == Qt::RightButton || event->modifiers().testFlag(Qt::ShiftModifier);
    m_scrubbing = !m_selecting;
    if (m_selecting) {
        m_selection = {fractionAt(*event), fractionAt(*event)};
    }
    mouseMoveEvent(event);
}

void ReplayTimeline::mouseMoveEvent(QMouseEvent* event)
{
    if (m_selecting) {
        m_selection->second = fractionAt(*event);
    } else if (m_scrubbing) {
        m_fraction = fractionAt(*event);
        emit scrubbed(m_fraction);
    }
    update();
}

void ReplayTimeline::mouseReleaseEvent(QMouseEvent* event)
{
    if (m_selecting && fractionAt(*event) != m_selection->first) {
        emit selected(m_selection->first, fractionAt(*event));
    }
    m_selecting = m_scrubbing = false;
}

} // namespace tidemark
