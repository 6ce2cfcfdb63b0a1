#include "plots.h"

#include "alerts_model.h"
#include "curve_graph.h"
#include "display_text.h"
#include "station_marks.h"

namespace tidemark {
namespace {

class StreamsPlot final : public LivePlot {
public:
    StreamsPlot() : LivePlot("streamsPlot", tr("Streams"))
    {
        useDataTimeAxis();
        setAccessibleDescription(
            tr("The selected stations: the mean of each update, and shading from its lowest to its "
               "highest reading. The legend has each one's percentile and flags."));
    }

    void display(const Snapshot& snapshot) override
    {
        const QString message = snapshot.traces.empty() ? selectionText(snapshot) : QString();
        QStringList names;
        for (const StationTrace& trace : snapshot.traces) {
            const QString verdict = trace.verdict ? verdictText(*trace.verdict) : QString();
            names << legendName(trace.name, fontMetrics()) + (verdict.isEmpty() ? "" : " (" + verdict + ')');
        }
        if (!changed(m_shown, {snapshot.revision, message, names})) {
            return;
        }
        plot().clearGraphs();
        std::vector<double> silences;
        // All shading first, so that no station's covers another's line.
        for (const StationTrace& trace : snapshot.traces) {
            silences.push_back(longestStep(trace.timeline));
            if (hasRanges(trace)) {
                addRange(trace, silences.back());
            }
        }
        for (int i = 0; i < names.size(); ++i) {
            const StationTrace& trace = snapshot.traces[i];
            CurveGraph* const graph = addCurve(plotColour(trace.place), QString::fromStdString(trace.name));
            graph->setName(names[i]);
            graph->markPoints();
            graph->setCurve(
                curveWithGaps(trace.timeline, 0, hasRanges(trace) ? Follow::Last : Follow::Envelope, silences[i]));
        }
        plot().yAxis->setLabel(valueLabel(snapshot));
        setUsualKeys(snapshot.traces.empty() ? std::nullopt : dataTimesOf(snapshot));
        redraw(message);
    }

private:
    /// It may have had vectors before it was selected.
    static bool hasRanges(const StationTrace& trace)
    {
        const Timeline& timeline = trace.timeline;
        for (std::size_t i = 0; i < timeline.buckets().size() && !trace.hasVectors; ++i) {
            if (timeline.buckets()[i].first == timeline.buckets()[i].last &&
                timeline.sample(i, 0).low < timeline.sample(i, 0).high) {
                return true;
            }
        }
        return trace.hasVectors;
    }

    /// Its edges are strong enough to show a spike.
    void addRange(const StationTrace& trace, double silence)
    {
        const QString name = QString::fromStdString(trace.name);
        QColor colour = plotColour(trace.place);
        colour.setAlpha(110);
        CurveGraph* const floor = addCurve(colour, tr("%1 low").arg(name));
        CurveGraph* const ceiling = addCurve(colour, tr("%1 high").arg(name));
        colour.setAlpha(22);
        ceiling->fillDownTo(floor, colour);
        floor->setName({});
        ceiling->setName({});
        floor->setCurve(curveWithGaps(trace.timeline, 0, Follow::Low, silence));
        ceiling->setCurve(curveWithGaps(trace.timeline, 0, Follow::High, silence));
    }

    std::optional<std::tuple<std::uint64_t, QString, QStringList>> m_shown;
};

} // namespace

LivePlot* createStreamsPlot()
{
    return new StreamsPlot;
}

} // namespace tidemark
