#include "plots.h"

#include "alerts_model.h"
#include "display_text.h"

#include <qcustomplot.h>

namespace tidemark {
namespace {

class StreamsPlot final : public LivePlot {
public:
    StreamsPlot() : LivePlot("streamsPlot", tr("Streams"))
    {
        useDataTimeAxis();
        setToolTip(tr("The mean of each update; the shading spans its lowest and highest reading. With the checks on, "
                      "the legend has each station's percentile in the fleet, and its flags."));
    }

    void display(const Snapshot& snapshot) override
    {
        if (!snapshot.traces.empty() && std::exchange(m_revision, snapshot.revision) == snapshot.revision) {
            return;
        }
        plot().clearGraphs();
        // All shading first, so that no station's covers another's line.
        for (std::size_t i = 0; i < snapshot.traces.size(); ++i) {
            addRange(snapshot.traces[i].timeline, plotColour(i));
        }
        for (std::size_t i = 0; i < snapshot.traces.size(); ++i) {
            addMean(snapshot.traces[i], plotColour(i));
        }
        plot().yAxis->setLabel(valueLabel(snapshot));
        fitToDataTime(&snapshot.fleet);
        const bool noneChosen = snapshot.traces.empty() && snapshot.totals.stations > 0;
        redraw(noneChosen ? tr("Tick stations on the left to plot them.") : QString());
    }

private:
    void addRange(const Timeline& timeline, QColor shade)
    {
        const Curve low = curveOf(timeline, 0, Follow::Low, true);
        const Curve high = curveOf(timeline, 0, Follow::High, true);
        if (std::ranges::equal(low.values, high.values, [](double a, double b) { return !(a < b); })) {
            return;
        }
        shade.setAlpha(24);
        QCPGraph* const floor = addGraph(shade);
        QCPGraph* const ceiling = addGraph(shade);
        floor->setAntialiased(false);
        ceiling->setAntialiased(false);
        ceiling->setBrush(shade);
        ceiling->setChannelFillGraph(floor);
        setCurve(floor, low);
        setCurve(ceiling, high);
    }

    void addMean(const StationTrace& trace, const QColor& pen)
    {
        constexpr std::size_t mostDots = 80;
        constexpr int longestNamePixels = 160;
        const QString name =
            fontMetrics().elidedText(QString::fromStdString(trace.name), Qt::ElideMiddle, longestNamePixels);
        const QString verdict = trace.verdict ? verdictText(*trace.verdict) : QString();
        QCPGraph* const graph = addGraph(pen, verdict.isEmpty() ? name : name + " (" + verdict + ')');
        if (trace.timeline.buckets().size() <= mostDots) {
            graph->setScatterStyle({QCPScatterStyle::ssDisc, 4});
        }
        setCurve(graph, curveOf(trace.timeline, 0, Follow::Last, true));
    }

    std::uint64_t m_revision = 0;
};

} // namespace

LivePlot* createStreamsPlot()
{
    return new StreamsPlot;
}

} // namespace tidemark
