#include "ui/plots/heatmap_plot.h"

#include "ui/plots/parts/plot_canvas.h"
#include "ui/plots/parts/theme.h"

namespace tidemark {

HeatmapPlot::HeatmapPlot(const QString& name, const QString& title) : LivePlot(name, title)
{
    useDataTimeAxis();
    canvas().addSketch("main", [this](QCPPainter& painter) { drawCells(painter); });
}

void HeatmapPlot::fitToAxes()
{
    m_heat = {};
    if (const QCPAxisRect& area = *plot().axisRect(); plot().yAxis->tickLabels()) {
        // Cells of two pixels at least, so that none is lost when the image is fitted to the axes.
        constexpr int mostColumns = 500;
        constexpr int mostRows = 256;
        m_heat = fill({rangeOf(*plot().xAxis), rangeOf(*plot().yAxis), std::clamp(area.width() / 2, 4, mostColumns),
                       std::clamp(area.height() / 2, 1, mostRows)});
    }
    m_image = QImage(m_heat.columns, m_heat.rows, QImage::Format_ARGB32_Premultiplied);
    for (int row = 0; row < m_heat.rows; ++row) {
        auto* const line = reinterpret_cast<QRgb*>(m_image.scanLine(m_heat.rows - 1 - row));
        for (int column = 0; column < m_heat.columns; ++column) {
            const float cell = m_heat.cell(column, row);
            line[column] = std::isnan(cell) ? 0 : heatColour((cell - m_heat.scale.lower) / m_heat.scale.size());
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
    painter.drawImage(
        QRectF(pixel(m_heat.keys.lower, m_heat.values.upper), pixel(m_heat.keys.upper, m_heat.values.lower)), m_image);
}

} // namespace tidemark
