#include "ui/plots/plots.h"

#include "ui/models/alerts_model.h"
#include "ui/models/display_text.h"
#include "ui/plots/parts/curve_graph.h"
#include "ui/plots/parts/plot_canvas.h"
#include "ui/plots/parts/station_marks.h"

namespace tidemark {
namespace {

class StreamsPlot final : public LivePlot {
public:
    StreamsPlot() : LivePlot("streamsPlot", tr("Streams"))
    {
        useTimeAxis(TimeAxis::Data);
        setAccessibleDescription(
            tr("The selected stations: the mean of each update, and shading from its lowest to its "
               "highest reading. The legend has each one's percentile and flags."));
    }

    void display(const Snapshot& snapshot) override
    {
        const QString message = snapshot.traces.empty() ? selectionText(snapshot) : QString();
        const std::optional<Interval> times = streamTimesOf(snapshot);
        QStringList names;
        for (const StationTrace& trace : snapshot.traces) {
            QStringList remarks = {trace.verdict ? verdictText(*trace.verdict) : QString(),
                                   liesOutside(trace, times) ? tr("before this axis") : QString()};
            remarks.removeAll(QString());
            names << legendName(trace.name, fontMetrics()) + (remarks.isEmpty() ? "" : " (" + remarks.join(", ") + ')');
        }
        if (!changed(m_shown, {snapshot.revision, message, names})) {
            return;
        }
        plot().clearGraphs();
        m_streams.clear();
        // All shading is added first, so that none covers another station's line.
        for (const StationTrace& trace : snapshot.traces) {
            m_streams.push_back({silenceThreshold(trace.timeline)});
            if (hasRanges(trace)) {
                addRange(trace, m_streams.back());
            }
        }
        for (int i = 0; i < names.size(); ++i) {
            const StationTrace& trace = snapshot.traces[i];
            Stream& stream = m_streams[i];
            stream.mean = addCurve(plotColour(trace.place), QString::fromStdString(trace.name));
            stream.mean->setName(names[i]);
            stream.mean->markPoints();
            stream.mean->setCurve(curveWithGaps(
                trace.timeline, 0, stream.low != nullptr ? Follow::Last : Follow::Envelope, stream.silenceSeconds));
        }
        plot().yAxis->setLabel(valueLabel(snapshot));
        setAutoKeyRange(times);
        redraw(message);
    }

protected:
    Readout readoutAt(const QPointF& pixel, bool /*hasMouse*/) const override
    {
        Readout readout = {{keyText(canvas().xAxis->pixelToCoord(pixel.x()))}};
        for (const Stream& stream : m_streams) {
            const double mean = stream.mean->valueNear(pixel);
            QString text = legendName(stream.mean->label().toStdString(), fontMetrics()) + ": " + readingText(mean);
            if (stream.low != nullptr) {
                text += tr(" (%1 to %2)")
                            .arg(readingText(stream.low->valueNear(pixel)), readingText(stream.high->valueNear(pixel)));
            }
            if (!std::isnan(mean)) {
                readout << ReadoutLine{text, stream.mean->colour()};
            }
        }
        return readout;
    }

private:
    struct Stream {
        double silenceSeconds = 0;
        CurveGraph* mean = nullptr;
        /// Null for a station with one reading at a time.
        CurveGraph* low = nullptr;
        CurveGraph* high = nullptr;
    };

    /// Also looks through the history, since the station may have sent vectors before it was selected.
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

    /// Shades from the lowest to the highest reading. The edges are darker, so that a spike shows.
    void addRange(const StationTrace& trace, Stream& stream)
    {
        const QString name = QString::fromStdString(trace.name);
        QColor colour = plotColour(trace.place);
        colour.setAlpha(110);
        stream.low = addCurve(colour, tr("%1 low").arg(name));
        stream.high = addCurve(colour, tr("%1 high").arg(name));
        colour.setAlpha(22);
        stream.high->fillDownTo(stream.low, colour);
        for (const auto& [graph, follow] : {std::pair(stream.low, Follow::Low), {stream.high, Follow::High}}) {
            graph->setName({});
            graph->setCurve(curveWithGaps(trace.timeline, 0, follow, stream.silenceSeconds));
        }
    }

    std::vector<Stream> m_streams;
    std::optional<std::tuple<std::uint64_t, QString, QStringList>> m_shown;
};

} // namespace

LivePlot* createStreamsPlot()
{
    return new StreamsPlot;
}

} // namespace tidemark
