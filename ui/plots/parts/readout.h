#pragma once

#include <QColor>
#include <QList>
#include <QRect>

class QPainter;

namespace tidemark {

struct ReadoutLine {
    QString text;
    /// Of the square in front, if it has one.
    QColor colour = {};
};

using Readout = QList<ReadoutLine>;

/// In a box beside the cursor's column, within the area. Lines that do not fit under each other go side by side.
void drawReadout(QPainter& painter, const Readout& readout, double x, const QRect& area);

} // namespace tidemark
