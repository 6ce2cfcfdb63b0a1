#pragma once

#include "ui/models/plot_data.h"

#include <qcustomplot.h>

namespace tidemark {

Interval rangeOf(const QCPAxis& axis);

/// The area of a live plot. It paints straight into the window, and tells what the user asks of its axes, without
/// moving them itself.
class PlotCanvas final : public QCustomPlot {
    Q_OBJECT

public:
    using Painting = std::function<void(QCPPainter&)>;

    PlotCanvas();

    /// For a map: the wheel and the hand move both axes.
    void moveBothAxes() { m_movesBothAxes = true; }
    /// Paints on one of QCustomPlot's layers, within the axes unless that is "axes".
    void addPainting(const QString& layer, Painting painting);
    /// Over all else, and not in pictures.
    void setOverlay(Painting painting) { m_overlay = std::move(painting); }
    /// Gives the axes their places for the present size and labels.
    void layOut();

signals:
    /// `atEnd` if it is a zoom at the right edge.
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
    /// Where the hand last held the plot.
    std::optional<QPointF> m_dragFrom;
    Qt::Orientations m_draggedAxes;
    bool m_dragging = false;
};

} // namespace tidemark
