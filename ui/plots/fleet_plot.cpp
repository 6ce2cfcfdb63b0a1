#include "ui/plots/plots.h"

#include "ui/models/display_text.h"
#include "ui/models/source_filters.h"
#include "ui/plots/parts/curve_graph.h"
#include "ui/plots/parts/plot_canvas.h"
#include "ui/plots/parts/station_marks.h"

namespace tidemark {
namespace {

/// A channel's quantiles over data time.
class QuantilesPlot : public LivePlot {
protected:
    QuantilesPlot(const QString& name, const QString& title, const Quantiles& quantiles) : LivePlot(name, title)
    {
        useTimeAxis(TimeAxis::Data);
        const auto percent = [&](std::size_t which) { return QString::fromStdString(quantiles.percentage(which)); };
        const QuantileShapes shapes = shapesOf(quantiles);
        for (std::size_t i = 0; i < shapes.bands.size(); ++i) {
            // The bands are opaque and drawn from the widest inwards, since translucent fills are slow.
            const float depth = static_cast<float>(i + 1) / static_cast<float>(shapes.bands.size());
            const QColor fill = QColor::fromHslF(0.57F, 0.58F, 0.96F - 0.28F * depth);
            const auto [lower, upper] = shapes.bands[i];
            CurveGraph* const floor = addPart(lower, Follow::Low, fill, 'p' + percent(lower));
            CurveGraph* const ceiling = addPart(upper, Follow::High, fill, 'p' + percent(upper));
            floor->setName({});
            ceiling->setName(percent(lower) + "–" + percent(upper) + "%");
            ceiling->fillDownTo(floor, fill);
        }
        for (std::size_t i = 0; i < shapes.lines.size(); ++i) {
            const std::size_t which = shapes.lines[i];
            const bool median = quantiles.level(which) == Quantiles::whole / 2;
            addPart(which, Follow::Envelope, median ? QColor(0x08, 0x25, 0x4a) : plotColour(i + 1),
                    median ? tr("median") : 'p' + percent(which));
        }
    }

    void setQuantiles(const Timeline& fleet)
    {
        const bool empty = fleet.buckets().empty();
        const double silence = silenceThreshold(fleet);
        for (const Part& part : m_parts) {
            part.graph->setCurve(curveWithGaps(fleet, part.quantile, part.follow, silence));
            if (part.follow == Follow::Envelope) {
                const double now = empty ? NAN : fleet.sample(fleet.buckets().size() - 1, part.quantile).last;
                part.graph->setName((part.graph->label() + ' ' + legendText(now)).trimmed());
            }
        }
    }

private:
    struct Part {
        CurveGraph* graph;
        std::size_t quantile;
        Follow follow;
    };

    CurveGraph* addPart(std::size_t quantile, Follow follow, const QColor& colour, const QString& label)
    {
        CurveGraph* const graph = addCurve(colour, label);
        graph->setStepped(); // A result holds until the next update.
        m_parts.push_back({graph, quantile, follow});
        return graph;
    }

    std::vector<Part> m_parts;
};

class FleetPlot final : public QuantilesPlot {
public:
    explicit FleetPlot(const Quantiles& quantiles)
        : QuantilesPlot("fleetPlot", tr("Fleet"), quantiles), m_marks(canvas())
    {
        setAccessibleDescription(
            tr("The quantiles of all readings held, after every update. The marks on the right are "
               "the selected stations' medians."));
    }

    void display(const Snapshot& snapshot) override
    {
        setNote(filterText(snapshot.sources));
        const QString message = snapshot.fleet.buckets().empty() ? emptyText(snapshot) : QString();
        if (!changed(m_shown, {snapshot.revision, message})) {
            return;
        }
        setQuantiles(snapshot.fleet);
        m_marks.update(snapshot);
        plot().yAxis->setLabel(valueLabel(snapshot));
        setAutoKeyRange(dataTimesOf(snapshot));
        redraw(message);
    }

private:
    StationMarks m_marks;
    std::optional<std::pair<std::uint64_t, QString>> m_shown;
};

class SideBySidePlot final : public QuantilesPlot {
public:
    SideBySidePlot(const Quantiles& quantiles, const ChannelName& channel)
        : QuantilesPlot("channelPlot", channelText({}, channel), quantiles), m_channel(channel)
    {
        // Wide enough for most labels, so that the plots' time axes line up.
        QMargins margins = canvas().axisRect()->minimumMargins();
        margins.setLeft(fontMetrics().horizontalAdvance("00000000") + fontMetrics().height() + 8);
        canvas().axisRect()->setMinimumMargins(margins);
    }

    void display(const Snapshot& snapshot) override
    {
        const auto own = std::ranges::find(snapshot.sideBySide, m_channel, &ChannelPlot::channel);
        const std::optional<Interval> times = sideBySideTimesOf(snapshot);
        const bool isLast = snapshot.sideBySide.end() - own == 1;
        if (own == snapshot.sideBySide.end() || !changed(m_shown, {own->fleet, times, isLast})) {
            return;
        }
        useTimeAxis(TimeAxis::Data);
        if (!isLast) {
            plot().xAxis->setLabel({});
        }
        m_title = channelText(snapshot.sources, m_channel);
        const bool empty = own->fleet->buckets().empty();
        setQuantiles(*own->fleet);
        plot().yAxis->setLabel(valueLabel(snapshot.sources, m_channel.variable));
        setAutoKeyRange(empty ? std::nullopt : times);
        redraw(empty ? tr("%1 has had no update.").arg(m_title) : QString());
    }

protected:
    ChannelName channel() const override { return m_channel; }

    QStringList legendEntries() const override
    {
        return QStringList("<b>" + m_title.toHtmlEscaped() + "</b>") + QuantilesPlot::legendEntries();
    }

private:
    const ChannelName m_channel;
    QString m_title;
    std::optional<std::tuple<std::shared_ptr<const Timeline>, std::optional<Interval>, bool>> m_shown;
};

} // namespace

LivePlot* createFleetPlot(const Quantiles& quantiles)
{
    return new FleetPlot(quantiles);
}

LivePlot* createSideBySidePlot(const Quantiles& quantiles, const ChannelName& channel)
{
    return new SideBySidePlot(quantiles, channel);
}

} // namespace tidemark
