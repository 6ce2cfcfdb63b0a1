#include "ui/plots/plots.h"

#include "ui/models/display_text.h"
#include "ui/models/source_filters.h"
#include "ui/plots/parts/curve_graph.h"
#include "ui/plots/parts/station_marks.h"

namespace tidemark {
namespace {

class FleetPlot final : public LivePlot {
public:
    explicit FleetPlot(const Quantiles& quantiles) : LivePlot("fleetPlot", tr("Fleet")), m_marks(canvas())
    {
        useTimeAxis(TimeAxis::Data);
        setAccessibleDescription(
            tr("The quantiles of all readings held, after every update. The marks on the right are "
               "the selected stations' medians."));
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

    void display(const Snapshot& snapshot) override
    {
        setNote(filterText(snapshot.sources));
        const Timeline& fleet = snapshot.fleet;
        const bool empty = fleet.buckets().empty();
        const QString message = empty ? emptyText(snapshot) : QString();
        if (!changed(m_shown, {snapshot.revision, message})) {
            return;
        }
        const double silence = silenceThreshold(fleet);
        for (const Part& part : m_parts) {
            part.graph->setCurve(curveWithGaps(fleet, part.quantile, part.follow, silence));
            if (part.follow == Follow::Envelope) {
                const double now = empty ? NAN : fleet.sample(fleet.buckets().size() - 1, part.quantile).last;
                part.graph->setName((part.graph->label() + ' ' + legendText(now)).trimmed());
            }
        }
        m_marks.update(snapshot);
        plot().yAxis->setLabel(valueLabel(snapshot));
        setAutoKeyRange(dataTimesOf(snapshot));
        redraw(message);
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
    StationMarks m_marks;
    std::optional<std::pair<std::uint64_t, QString>> m_shown;
};

} // namespace

LivePlot* createFleetPlot(const Quantiles& quantiles)
{
    return new FleetPlot(quantiles);
}

} // namespace tidemark
