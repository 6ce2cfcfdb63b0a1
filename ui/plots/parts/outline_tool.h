#pragma once

#include "ui/models/channels/station_groups.h"

#include <QPolygonF>

class QCPPainter;

namespace tidemark {

class PlotCanvas;

/// Shows the outlines of the user's groups on the map, and lets the user draw another.
class OutlineTool : public QObject {
    Q_OBJECT

public:
    OutlineTool(const StationGroups& groups, QObject* parent) : QObject(parent), m_groups(groups) {}

    /// Call it once, before the others.
    void attach(PlotCanvas& canvas);

    bool isDrawing() const { return m_drawing; }
    /// Stopping drops the corners so far.
    void setDrawing(bool drawing);
    /// A click on the first corner closes the outline.
    void addCorner(const QPointF& pixel);

signals:
    void drawingChanged(bool drawing);
    void drawn(const tidemark::Outline& outline);

protected:
    bool eventFilter(QObject* receiver, QEvent* event) override;

private:
    bool takeKey(int key);
    void finish();
    QPolygonF pixelsOf(const Outline& outline, double turn = 0) const;
    void paint(QCPPainter& painter) const;

    const StationGroups& m_groups;
    PlotCanvas* m_canvas = nullptr;
    bool m_drawing = false;
    Outline m_corners;
    std::optional<QPointF> m_mouse;
};

} // namespace tidemark
