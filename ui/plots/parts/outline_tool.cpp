#include "ui/plots/parts/outline_tool.h"

#include "ui/models/display_text.h"
#include "ui/plots/parts/plot_canvas.h"
#include "ui/plots/parts/theme.h"

namespace tidemark {

void OutlineTool::attach(PlotCanvas& canvas)
{
    m_canvas = &canvas;
    canvas.installEventFilter(this);
    canvas.addPainting("main", [this](QCPPainter& painter) { paint(painter); });
    connect(&m_groups, &StationGroups::changed, &canvas, [&canvas] { canvas.update(); });
    connect(&canvas, &PlotCanvas::hovered, this, [this](std::optional<QPointF> pixel) { m_mouse = pixel; });
}

void OutlineTool::setDrawing(bool drawing)
{
    if (std::exchange(m_drawing, drawing) == drawing) {
        return;
    }
    m_corners.clear();
    m_canvas->setFocus();
    m_canvas->update();
    emit drawingChanged(drawing);
}

void OutlineTool::addCorner(const QPointF& pixel)
{
    constexpr double reach = 8;
    if (m_corners.size() >= 3 && QLineF(pixel, pixelsOf(m_corners).front()).length() <= reach) {
        finish();
        return;
    }
    const auto rounded = [](double degrees, double limit) {
        return std::round(std::clamp(degrees, -limit, limit) * 1e6) / 1e6;
    };
    m_corners << QPointF(rounded(m_canvas->xAxis->pixelToCoord(pixel.x()), 540),
                         rounded(m_canvas->yAxis->pixelToCoord(pixel.y()), 90));
    m_canvas->update();
}

void OutlineTool::finish()
{
    if (const Outline outline = m_corners; outline.size() >= 3) {
        setDrawing(false);
        emit drawn(outline);
    }
}

bool OutlineTool::eventFilter(QObject* /*receiver*/, QEvent* event)
{
    if (m_drawing && event->type() == QEvent::MouseButtonDblClick) {
        finish();
        return true;
    }
    return m_drawing && event->type() == QEvent::KeyPress && takeKey(static_cast<QKeyEvent*>(event)->key());
}

bool OutlineTool::takeKey(int key)
{
    if (key == Qt::Key_Return || key == Qt::Key_Enter) {
        finish();
    } else if (key == Qt::Key_Escape) {
        setDrawing(false);
    } else if (key == Qt::Key_Backspace && !m_corners.isEmpty()) {
        m_corners.removeLast();
        m_canvas->update();
    } else {
        return false;
    }
    return true;
}

/// `turn` is added to the longitudes.
QPolygonF OutlineTool::pixelsOf(const Outline& outline, double turn) const
{
    QPolygonF pixels;
    for (const QPointF& corner : outline) {
        pixels << QPointF(m_canvas->xAxis->coordToPixel(corner.x() + turn), m_canvas->yAxis->coordToPixel(corner.y()));
    }
    return pixels;
}

void OutlineTool::paint(QCPPainter& painter) const
{
    if (!m_canvas->xAxis->tickLabels()) { // An empty map has no degrees.
        return;
    }
    painter.setBrush(Qt::NoBrush);
    painter.setFont(m_canvas->xAxis->tickLabelFont());
    painter.setPen(QPen(m_canvas->palette().text().color(), 0));
    for (const UserGroup& group : m_groups.groups()) {
        if (group.outline.isEmpty()) {
            continue;
        }
        // The map's longitudes may be a whole turn from those that the outline was drawn on.
        const double away = m_canvas->xAxis->range().center() - QPolygonF(group.outline).boundingRect().center().x();
        const QPolygonF pixels = pixelsOf(group.outline, 360 * std::round(away / 360));
        painter.drawPolygon(pixels);
        const QPointF start = *std::ranges::min_element(pixels, {}, &QPointF::y) + QPointF(2, -4);
        const QString name = printable(group.name);
        painter.fillRect(QRectF(painter.fontMetrics().boundingRect(name)).translated(start),
                         m_canvas->palette().base());
        painter.drawText(start, name);
    }
    QPolygonF pixels = pixelsOf(m_corners);
    painter.setPen(QPen(m_canvas->palette().highlight().color(), 2));
    for (const QPointF& corner : std::as_const(pixels)) {
        painter.drawEllipse(corner, 3, 3);
    }
    if (m_mouse && !pixels.isEmpty()) {
        pixels << *m_mouse;
    }
    painter.drawPolyline(pixels);
}

} // namespace tidemark
