#include "plots.h"

#include "display_text.h"

#include <qcustomplot.h>

namespace tidemark {
namespace {

class FleetPlot final : public LivePlot {
public:
    explicit FleetPlot(const Quantiles& quantiles) : LivePlot("fleetPlot", tr("Fleet"))
    {
        useDataTimeAxis();
        const auto percent = [&](std::size_t which) { return QString::fromStdString(quantiles.percentage(which)); };
        const QuantileShapes shapes = shapesOf(quantiles);
        for (std::size_t i = 0; i < shapes.bands.size(); ++i) {
            // Opaque, each over the one before: translucent fills are slow.
            const float depth = static_cast<float>(i + 1) / static_cast<float>(shapes.bands.size());
            const QColor fill = QColor::fromHslF(0.57F, 0.58F, 0.98F - 0.3F * depth);
            const auto [lower, upper] = shapes.bands[i];
            QCPGraph* const floor = addPart(lower, Follow::Low, fill, {});
            QCPGraph* const ceiling = addPart(upper, Follow::High, fill, percent(lower) + "–" + percent(upper) + "%");
            floor->setAntialiased(false);
            ceiling->setAntialiased(false);
            ceiling->setBrush(fill);
            ceiling->setChannelFillGraph(floor);
        }
        for (std::size_t i = 0; i < shapes.lines.size(); ++i) {
            const std::size_t which = shapes.lines[i];
            const bool median = quantiles.level(which) == Quantiles::whole / 2;
            addPart(which, Follow::Envelope, median ? QColor(0x08, 0x25, 0x4a) : plotColour(i + 1),
                    median ? tr("median") : percent(which) + "%");
        }
    }

    void display(const Snapshot& snapshot) override
    {
        const Timeline& fleet = snapshot.fleet;
        if (!fleet.buckets().empty() && std::exchange(m_revision, snapshot.revision) == snapshot.revision) {
            return;
        }
        for (const Part& part : m_parts) {
            setCurve(part.graph, curveOf(fleet, part.quantile, part.follow));
            // A single moment has no width to draw a line along.
            part.graph->setScatterStyle(fleet.buckets().size() == 1 ? QCPScatterStyle::ssDisc
                                                                    : QCPScatterStyle::ssNone);
            if (part.follow == Follow::Envelope) {
                const float now =
                    fleet.buckets().empty() ? NAN : fleet.sample(fleet.buckets().size() - 1, part.quantile).last;
                part.graph->setName(std::isnan(now) ? part.name : part.name + ' ' + QString::number(now, 'g', 5));
            }
        }
        plot().yAxis->setLabel(valueLabel(snapshot));
        fitToDataTime();
        redraw(fleet.buckets().empty() ? emptyText(snapshot) : QString());
    }

private:
    struct Part {
        QCPGraph* graph;
        std::size_t quantile;
        Follow follow;
        QString name;
    };

    QCPGraph* addPart(std::size_t quantile, Follow follow, const QColor& colour, const QString& name)
    {
        QCPGraph* const graph = addGraph(colour, name);
        graph->setLineStyle(QCPGraph::lsStepLeft); // A result holds until the next update.
        m_parts.push_back({graph, quantile, follow, name});
        return graph;
    }

    std::vector<Part> m_parts;
    std::uint64_t m_revision = 0;
};

} // namespace

LivePlot* createFleetPlot(const Quantiles& quantiles)
{
    return new FleetPlot(quantiles);
}

} // namespace tidemark
