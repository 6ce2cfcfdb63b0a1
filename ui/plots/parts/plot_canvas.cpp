#include "ui/plots/parts/plot_canvas.h"

#include "ui/plots/parts/plot_style.h"

namespace tidemark {
namespace {

constexpr double scalePerNotch = 0.85;

class PaintingLayer final : public QCPLayerable {
public:
    PaintingLayer(QCustomPlot& plot, const QString& layer, PlotCanvas::Painting painting)
        : QCPLayerable(&plot, layer), m_painting(std::move(painting))
    {
    }

protected:
    QRect clipRect() const override
    {
        return layer()->name() == "axes" ? parentPlot()->viewport() : parentPlot()->axisRect()->rect();
    }

    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(true); }
    void draw(QCPPainter* painter) override { m_painting(*painter); }

private:
    PlotCanvas::Painting m_painting;
};

/// The axis's range after a zoom and a shift. Returns nullopt if it would be too narrow for doubles to resolve, or
/// beyond the range of float32.
std::optional<Interval> transformed(const QCPAxis& axis, double centre, double scale, double shift)
{
    const auto moved = [&](double end) {
        return axis.pixelToCoord(centre + (axis.coordToPixel(end) - centre) * scale - shift);
    };
    const Interval range{moved(axis.range().lower), moved(axis.range().upper)};
    const double magnitude = std::max(std::abs(range.lower), std::abs(range.upper));
    const bool usable = range.size() > std::max(magnitude * 1e-12, 1e-40) && magnitude < 1e40 &&
                        (axis.scaleType() == QCPAxis::stLinear || range.lower > 1e-6);
    return usable ? std::optional(range) : std::nullopt;
}

} // namespace

Interval rangeOf(const QCPAxis& axis)
{
    return {axis.range().lower, axis.range().upper};
}

PlotCanvas::PlotCanvas()
{
    setMinimumSize(180, 72);
    setFocusPolicy(Qt::StrongFocus);
    setAutoAddPlottableToLegend(false);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setAttribute(Qt::WA_NoMousePropagation, false); // The parent shows the context menu.
    axisRect()->setMinimumMargins({62, 9, 16, 0});
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.92);
    for (QCPAxis* const axis : axisRect()->axes()) {
        axis->setTickLabelFont(small);
        axis->setLabelFont(small);
        axis->setTickLabelPadding(2);
        axis->setLabelPadding(axis->orientation() == Qt::Horizontal ? 0 : 3);
        axis->setPadding(2);
    }
    restyle();
}

void PlotCanvas::addPainting(const QString& layer, Painting painting)
{
    new PaintingLayer(*this, layer, std::move(painting)); // The plot is its parent.
}

void PlotCanvas::layOut()
{
    // In a low plot, a long label gets a smaller font so that it is not cut off.
    QFont label = xAxis->labelFont();
    const double room = 0.8 * height() / std::max(QFontMetricsF(label).horizontalAdvance(yAxis->label()), 1.0);
    label.setPointSizeF(label.pointSizeF() * std::clamp(room, 0.7, 1.0));
    yAxis->setLabelFont(label);
    updateLayout();
}

void PlotCanvas::restyle()
{
    setBackground(QApplication::palette().base());
    for (QCPAxis* const axis : axisRect()->axes()) {
        styleAxis(*axis, true);
    }
}

/// Paints directly, since QCustomPlot's two translucent buffers take longer than the drawing itself.
void PlotCanvas::paintEvent(QPaintEvent* /*event*/)
{
    QCPPainter painter(this);
    painter.fillRect(rect(), mBackgroundBrush);
    setBufferDevicePixelRatio(devicePixelRatio()); // Labels are cached at this ratio.
    draw(&painter);
    if (m_overlay) {
        m_overlay(painter);
    }
    if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange)) {
        painter.setPen(palette().highlight().color());
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(rect().adjusted(0, 0, -1, -1));
    }
}

void PlotCanvas::resizeEvent(QResizeEvent* /*event*/)
{
    setViewport(rect());
    emit resized();
}

void PlotCanvas::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange) {
        restyle();
    }
    QCustomPlot::changeEvent(event);
}

Qt::Orientations PlotCanvas::axesAt(const QPointF& pixel, Qt::KeyboardModifiers modifiers) const
{
    if (m_movesBothAxes) {
        return Qt::Horizontal | Qt::Vertical;
    }
    return pixel.x() < axisRect()->left() || modifiers.testFlag(Qt::ControlModifier) ? Qt::Vertical : Qt::Horizontal;
}

void PlotCanvas::transform(Qt::Orientations axes, const QPointF& centre, double scale, const QPointF& shift)
{
    const std::optional<Interval> keys = transformed(*xAxis, centre.x(), scale, shift.x());
    const std::optional<Interval> values = transformed(*yAxis, centre.y(), scale, shift.y());
    if (axes.testFlag(Qt::Horizontal) && keys) {
        emit keysMoved(*keys, shift.isNull() && centre.x() > axisRect()->right() - axisRect()->width() / 16.0);
    }
    if (axes.testFlag(Qt::Vertical) && values) {
        emit valuesMoved(*values);
    }
}

void PlotCanvas::wheelEvent(QWheelEvent* event)
{
    const QPoint turn = event->angleDelta();
    if (std::abs(turn.x()) > std::abs(turn.y())) {
        transform(Qt::Horizontal, {}, 1, {turn.x() / 3.0, 0});
    } else if (turn.y() != 0) {
        transform(axesAt(event->position(), event->modifiers()), event->position(),
                  std::pow(scalePerNotch, turn.y() / 120.0), {});
    }
}

void PlotCanvas::keyPressEvent(QKeyEvent* event)
{
    const QRectF area = axisRect()->rect();
    const int key = event->key();
    const auto way = [key](int back, int forth) { return key == back ? 0.1 : (key == forth ? -0.1 : 0); };
    const QPointF shift(way(Qt::Key_Left, Qt::Key_Right) * area.width(), way(Qt::Key_Up, Qt::Key_Down) * area.height());
    if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        transform(axesAt(area.center(), event->modifiers()), area.center(),
                  std::pow(scalePerNotch, key == Qt::Key_Minus ? -2 : 2), {});
    } else if (!shift.isNull()) {
        transform(shift.x() != 0 ? Qt::Horizontal : Qt::Vertical, {}, 1, shift);
    } else {
        event->ignore();
    }
}

void PlotCanvas::mousePressEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton) {
        m_dragFrom = event->position();
        m_draggedAxes = axesAt(event->position(), event->modifiers());
    }
}

void PlotCanvas::mouseMoveEvent(QMouseEvent* event)
{
    const QPointF pixel = event->position();
    if (m_dragFrom && (m_dragging || (pixel - *m_dragFrom).manhattanLength() > 4)) {
        m_dragging = true;
        setCursor(Qt::ClosedHandCursor);
        transform(m_draggedAxes, {}, 1, pixel - *std::exchange(m_dragFrom, pixel));
    }
    emit hovered(axisRect()->rect().adjusted(-2, 0, 2, 0).contains(pixel.toPoint()) ? std::optional(pixel)
                                                                                    : std::nullopt);
}

void PlotCanvas::mouseReleaseEvent(QMouseEvent* event)
{
    if (m_dragFrom && !m_dragging) {
        emit clicked(event->position(), event->modifiers());
    }
    m_dragFrom.reset();
    m_dragging = false;
    unsetCursor();
}

void PlotCanvas::mouseDoubleClickEvent(QMouseEvent* /*event*/)
{
    emit doubleClicked();
}

void PlotCanvas::leaveEvent(QEvent* /*event*/)
{
    emit hovered(std::nullopt);
}

} // namespace tidemark
