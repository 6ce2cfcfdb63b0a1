#pragma once

#include "heat.h"
#include "live_plot.h"

#include <QImage>

namespace tidemark {

/// A waterfall over data time.
class HeatPlot : public LivePlot {
protected:
    HeatPlot(const QString& name, const QString& title);

    /// For the axes as they are. It is called only while the plot has data.
    virtual Heat fill(Heat grid) const = 0;
    const Heat& heat() const { return m_heat; }

    void fitToAxes() final;

private:
    void drawCells(QCPPainter& painter) const;

    Heat m_heat;
    QImage m_image;
};

} // namespace tidemark
