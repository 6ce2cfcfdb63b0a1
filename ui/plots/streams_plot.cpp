#include "ui/plots/plots.h"

#include "ui/models/alerts_model.h"
#include "ui/models/display_text.h"
#include "ui/plots/parts/curve_graph.h"
#include "ui/plots/parts/plot_canvas.h"
#include "ui/plots/parts/station_marks.h"

namespace tidemark {
namespace {

/// It is short, since a second line would take room from the plot.
QString forecastNote(const ForecastStatus& status)
{
    const QString ahead =
        status.horizon ? QObject::tr(" %1 ahead").arg(QString::fromStdString(formatDuration(*status.horizon))) : "";
    const std::optional<double> relative = status.score.relativeError();
    const QString score = relative ? QObject::tr("%1 of persistence's error, %2% held")
                                         .arg(*relative, 0, 'f', 2)
                                         .arg(qRound(100 * status.score.coverage()))
                                   : QString::fromStdString(status.describe());
    return QObject::tr("Forecast%1: %2").arg(ahead, score);
}

class StreamsPlot final : public LivePlot {
public:
    StreamsPlot() : LivePlot("streamsPlot", tr("Streams"))
    {
        useTimeAxis(TimeAxis::Data);
        setAccessibleDescription(
            tr("The selected stations: the mean of each update, and shading from its lowest to its "
               "highest reading. The legend has each one's percentile and flags. A fan leads to each one's forecast "
               "and its 90% interval."));
    }

    void display(const Snapshot& snapshot) override
    {
        const QString message = snapshot.traces.empty() ? selectionText(snapshot) : QString();
        std::optional<Interval> times = streamTimesOf(snapshot);
        const std::optional<ForecastStatus>& forecast = snapshot.prediction.stationForecast;
        setNote(forecast && !snapshot.traces.empty() ? forecastNote(*forecast) : QString());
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
            if (trace.outlook && times && times->contains(keyOf(trace.outlook->from))) {
                addFan(trace, *trace.outlook, m_streams.back());
                times->upper = std::max(times->upper, keyOf(trace.outlook->until));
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
        const double key = canvas().xAxis->pixelToCoord(pixel.x());
        Readout readout = {{keyText(key)}};
        for (const Stream& stream : m_streams) {
            const double mean = stream.mean->valueNear(pixel);
            const QString name = legendName(stream.mean->label().toStdString(), fontMetrics());
            QString text = name + ": " + readingText(mean);
            if (stream.low != nullptr) {
                text += tr(" (%1 to %2)")
                            .arg(readingText(stream.low->valueNear(pixel)), readingText(stream.high->valueNear(pixel)));
            }
            if (!std::isnan(mean)) {
                readout << ReadoutLine{text, stream.mean->colour()};
            } else if (const std::optional<StationOutlook>& ahead = stream.outlook; ahead && key > keyOf(ahead->from)) {
                readout << ReadoutLine{tr("%1: forecast %2 (%3 to %4) for %5")
                                           .arg(name, legendText(ahead->forecast.value),
                                                legendText(ahead->forecast.lower), legendText(ahead->forecast.upper),
                                                keyText(keyOf(ahead->until))),
                                       stream.mean->colour()};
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
        std::optional<StationOutlook> outlook = std::nullopt;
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

    /// From the station's last value to its forecast.
    void addFan(const StationTrace& trace, const StationOutlook& outlook, Stream& stream)
    {
        const auto addLine = [&](const QString& label, double end, int alpha) {
            QColor colour = plotColour(trace.place);
            colour.setAlpha(alpha);
            CurveGraph* const graph = addCurve(colour, label.arg(QString::fromStdString(trace.name)));
            graph->setName({});
            Curve line;
            line.add(keyOf(outlook.from), outlook.value);
            line.add(keyOf(outlook.until), end);
            graph->setCurve(std::move(line));
            return graph;
        };
        CurveGraph* const low = addLine(tr("%1 forecast low"), outlook.forecast.lower, 110);
        QColor fill = plotColour(trace.place);
        fill.setAlpha(55);
        addLine(tr("%1 forecast high"), outlook.forecast.upper, 110)->fillDownTo(low, fill);
        addLine(tr("%1 forecast"), outlook.forecast.value, 255)->setDashed();
        stream.outlook = outlook;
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
