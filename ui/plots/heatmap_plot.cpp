#include "ui/plots/heatmap_plot.h"

#include "ui/plots/parts/plot_canvas.h"
#include "ui/plots/parts/theme.h"

namespace tidemark {

HeatmapPlot::HeatmapPlot(const QString& name, const QString& title) : LivePlot(name, title)
{
    useTimeAxis(TimeAxis::Data);
    canvas().addPainting("main", [this](QCPPainter& painter) { drawCells(painter); });
}

bool HeatmapPlot::followTimes(const std::optional<Interval>& times)
{
    constexpr double leastShare = 0.005;
    const bool moved = times && m_times
                           ? std::abs(times->upper - m_times->upper) + std::abs(times->lower - m_times->lower) >
                                 leastShare * times->size()
                           : times.has_value() != m_times.has_value();
    m_times = moved ? times : m_times;
    setAutoKeyRange(times);
    return moved;
}

void HeatmapPlot::fitToAxes()
{
    m_heatmap = {};
    if (const QCPAxisRect& area = *plot().axisRect(); plot().yAxis->tickLabels()) {
        // A cell is at least two pixels wide and high, so that none is lost when the image is scaled to the axes.
        constexpr int mostColumns = 500;
        constexpr int mostRows = 256;
        m_heatmap = fill({rangeOf(*plot().xAxis), rangeOf(*plot().yAxis), std::clamp(area.width() / 2, 4, mostColumns),
                          std::clamp(area.height() / 2, 1, mostRows)});
    }
    m_image = QImage(m_heatmap.columns, m_heatmap.rows, QImage::Format_ARGB32_Premultiplied);
    for (int row = 0; row < m_heatmap.rows; ++row) {
        auto* const line = reinterpret_cast<QRgb*>(m_image.scanLine(m_heatmap.rows - 1 - row));
        for (int column = 0; column < m_heatmap.columns; ++column) {
            const double cell = m_heatmap.cell(column, row);
            line[column] = std::isnan(cell) ? 0 : scaleColour((cell - m_heatmap.scale.lower) / m_heatmap.scale.size());
        }
    }
}

void HeatmapPlot::drawCells(QCPPainter& painter) const
{
    if (m_image.isNull()) {
        return;
    }
    const auto pixel = [this](double key, double value) {
        return QPointF(canvas().xAxis->coordToPixel(key), canvas().yAxis->coordToPixel(value));
    };
    painter.setAntialiasing(false);
    painter.drawImage(QRectF(pixel(m_heatmap.keys.lower, m_heatmap.values.upper),
                             pixel(m_heatmap.keys.upper, m_heatmap.values.lower)),
                      m_image);
}

} // namespace tidemark
