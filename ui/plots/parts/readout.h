#pragma once

#include <QColor>
#include <QList>
#include <QRect>

class QPainter;

namespace tidemark {

struct ReadoutLine {
    QString text;
    /// The colour of a square before the text. With an invalid colour there is no square.
    QColor colour = {};
};

using Readout = QList<ReadoutLine>;

/// Draws the readout in a box beside `x`, within the area. Lines that do not fit in one column continue in the next.
void drawReadout(QPainter& painter, const Readout& readout, double x, const QRect& area);

} // namespace tidemark
