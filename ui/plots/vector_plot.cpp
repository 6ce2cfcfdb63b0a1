#include "ui/plots/plots.h"

#include "ui/models/display_text.h"
#include "ui/plots/parts/curve_graph.h"
#include "ui/plots/parts/plot_canvas.h"
#include "ui/plots/parts/station_marks.h"

namespace tidemark {
namespace {

class VectorPlot final : public LivePlot {
public:
    VectorPlot() : LivePlot("vectorPlot", tr("Vector"))
    {
        setAccessibleDescription(tr("The readings that each selected station holds, in the order it sent them."));
        plot().xAxis->setLabel(tr("reading number"));
    }

    void display(const Snapshot& snapshot) override
    {
        const QString message = snapshot.traces.empty() ? selectionText(snapshot) : QString();
        std::vector<Part> parts;
        parts.reserve(snapshot.traces.size());
        for (const StationTrace& trace : snapshot.traces) {
            parts.emplace_back(trace.place, trace.readings);
        }
        if (!changed(m_shown, {parts, message})) {
            return;
        }
        plot().clearGraphs();
        std::size_t longest = 1;
        for (const StationTrace& trace : snapshot.traces) {
            const std::vector<double> readings = trace.readings->view().values();
            CurveGraph* const graph = addCurve(plotColour(trace.place), QString::fromStdString(trace.name));
            graph->setName(legendName(trace.name, fontMetrics()) + ": " +
                           (readings.empty() ? tr("none") : countText(readings.size())));
            graph->markPoints();
            Curve curve{QList<double>(std::ssize(readings)), {readings.begin(), readings.end()}};
            std::iota(curve.keys.begin(), curve.keys.end(), 1.0);
            graph->setCurve(std::move(curve));
            longest = std::max(longest, readings.size());
        }
        // The axis would jump with every update if it followed each length.
        m_axisLength = longest > m_axisLength || longest * 4 < m_axisLength ? longest : m_axisLength;
        plot().yAxis->setLabel(valueLabel(snapshot));
        setAutoKeyRange(parts.empty() ? std::nullopt
                                      : std::optional(Interval{0.5, static_cast<double>(m_axisLength) + 0.5}));
        redraw(message);
    }

protected:
    Readout readoutAt(const QPointF& pixel, bool hasMouse) const override
    {
        const QCPAxis& axis = *canvas().xAxis;
        return LivePlot::readoutAt({axis.coordToPixel(std::round(axis.pixelToCoord(pixel.x()))), pixel.y()}, hasMouse);
    }

    QString keyText(double key) const override { return tr("reading %1").arg(std::llround(key)); }

private:
    using Part = std::pair<std::size_t, std::shared_ptr<const ReadingBuffer>>;

    std::optional<std::pair<std::vector<Part>, QString>> m_shown;
    std::size_t m_axisLength = 1;
};

} // namespace

LivePlot* createVectorPlot()
{
    return new VectorPlot;
}

} // namespace tidemark
