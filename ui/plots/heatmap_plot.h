#pragma once

#include "ui/models/heatmap.h"
#include "ui/plots/live_plot.h"

#include <QImage>

namespace tidemark {

/// A waterfall over data time.
class HeatmapPlot : public LivePlot {
protected:
    HeatmapPlot(const QString& name, const QString& title);

    /// Fills in the cells of a grid that covers the axes' present ranges. It is called only while the plot has data.
    virtual Heatmap fill(Heatmap grid) const = 0;
    const Heatmap& heatmap() const { return m_heatmap; }

    void fitToAxes() final;
    /// Sets the automatic range of the time axis. Returns whether it has moved enough to be worth a redraw.
    bool followTimes(const std::optional<Interval>& times);

private:
    void drawCells(QCPPainter& painter) const;

    std::optional<Interval> m_times;
    Heatmap m_heatmap;
    QImage m_image;
};

} // namespace tidemark
