#pragma once

#include "ui/models/plot_data.h"

#include <qcustomplot.h>

namespace tidemark {

Interval rangeOf(const QCPAxis& axis);

/// The drawing area of a live plot. It reports the user's zooms and drags as signals, and does not move its axes
/// itself.
class PlotCanvas final : public QCustomPlot {
    Q_OBJECT

public:
    using Painting = std::function<void(QCPPainter&)>;

    PlotCanvas();

    /// Makes zooming and dragging act on both axes at once, as a map needs.
    void moveBothAxes() { m_movesBothAxes = true; }
    bool movesBothAxes() const { return m_movesBothAxes; }
    /// Adds a painting to one of QCustomPlot's layers. It is clipped to the axes, except on the layer "axes".
    void addPainting(const QString& layer, Painting painting);
    /// The overlay is painted on top of everything, and is left out of exported pictures.
    void setOverlay(Painting painting) { m_overlay = std::move(painting); }
    /// Lays the axes out for the present size and labels.
    void layOut();

signals:
    /// `atEnd` is true for a zoom at the right edge.
    void keysMoved(const tidemark::Interval& range, bool atEnd);
    void valuesMoved(const tidemark::Interval& range);
    void hovered(std::optional<QPointF> pixel);
    void clicked(const QPointF& pixel, Qt::KeyboardModifiers modifiers);
    void doubleClicked();
    void resized();

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    void restyle();
    Qt::Orientations axesAt(const QPointF& pixel, Qt::KeyboardModifiers modifiers) const;
    /// Scales the view around a pixel, and shifts it.
    void transform(Qt::Orientations axes, const QPointF& centre, double scale, const QPointF& shift);

    Painting m_overlay;
    bool m_movesBothAxes = false;
    /// The mouse's last position while the left button is down.
    std::optional<QPointF> m_dragFrom;
    Qt::Orientations m_draggedAxes;
    bool m_dragging = false;
};

} // namespace tidemark
