#include "ui/plots/parts/readout.h"

#include <QApplication>
#include <QPainter>
#include <QPalette>

namespace tidemark {

void drawReadout(QPainter& painter, const Readout& readout, double x, const QRect& area)
{
    if (readout.isEmpty()) {
        return;
    }
    constexpr int margin = 4;
    constexpr int swatch = 8;
    const QFontMetrics metrics = painter.fontMetrics();
    const Readout entries = readout.mid(1);
    const qsizetype mostRows = std::max((area.height() - 2 * margin) / metrics.height() - 1, 1);
    const auto columns = static_cast<int>(std::max<qsizetype>((entries.size() + mostRows - 1) / mostRows, 1));
    const auto rows = static_cast<int>((entries.size() + columns - 1) / columns);
    int columnWidth = 0;
    for (const ReadoutLine& line : entries) {
        columnWidth = std::max(columnWidth, swatch + 2 * margin + metrics.horizontalAdvance(line.text));
    }
    QRect box(0, area.top(), std::max(columnWidth * columns, metrics.horizontalAdvance(readout[0].text)) + 2 * margin,
              (rows + 1) * metrics.height() + 2 * margin);
    const int right = qRound(x) + 3 * margin;
    box.moveLeft(right + box.width() <= area.right() ? right
                                                     : std::max(qRound(x) - 3 * margin - box.width(), area.left()));

    const QPalette palette = QApplication::palette();
    QColor ground = palette.color(QPalette::ToolTipBase);
    ground.setAlpha(235);
    painter.setPen(palette.color(QPalette::Mid));
    painter.setBrush(ground);
    painter.drawRect(box);
    painter.setPen(palette.color(QPalette::ToolTipText));
    const QPoint origin = box.topLeft() + QPoint(margin, margin + metrics.ascent());
    painter.drawText(origin, readout[0].text);
    for (int i = 0; i < entries.size(); ++i) {
        const QPoint at = origin + QPoint(i / rows * columnWidth, (i % rows + 1) * metrics.height());
        if (entries[i].colour.isValid()) {
            painter.fillRect(at.x(), at.y() - swatch, swatch, swatch, entries[i].colour);
        }
        painter.drawText(at + QPoint(entries[i].colour.isValid() ? swatch + margin : 0, 0), entries[i].text);
    }
}

} // namespace tidemark
