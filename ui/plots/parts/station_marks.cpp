#include "ui/plots/parts/station_marks.h"

#include "ui/plots/parts/plot_canvas.h"
#include "ui/plots/parts/plot_style.h"
#include "ui/plots/parts/theme.h"

namespace tidemark {

StationMarks::StationMarks(PlotCanvas& canvas)
{
    canvas.addPainting("axes", [this, &canvas](QCPPainter& painter) {
        const QRectF area = canvas.axisRect()->rect();
        for (const auto& [place, median] : m_marks) {
            if (!std::isnan(median) && canvas.yAxis->tickLabels()) {
                const QPointF tip(area.right() + 1,
                                  std::clamp(canvas.yAxis->coordToPixel(median), area.top(), area.bottom()));
                // A mark out of view is hollow, at the nearer end.
                const bool inView = canvas.yAxis->range().contains(median);
                painter.setPen(QPen(inView ? canvas.palette().base().color() : themed(plotColour(place)), 0));
                painter.setBrush(inView ? QBrush(themed(plotColour(place))) : QBrush());
                painter.drawPolygon(QPolygonF({tip, tip + QPointF(11, -5), tip + QPointF(11, 5)}));
            }
        }
    });
}

void StationMarks::update(const Snapshot& snapshot)
{
    m_marks.clear();
    for (const StationTrace& trace : snapshot.traces) {
        m_marks.emplace_back(trace.place, trace.median);
    }
}

QString legendName(const std::string& station, const QFontMetrics& metrics)
{
    constexpr int longestPixels = 140;
    return metrics.elidedText(QString::fromStdString(station), Qt::ElideMiddle, longestPixels);
}

} // namespace tidemark
