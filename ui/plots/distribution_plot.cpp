#include "ui/plots/plots.h"

#include "ui/models/csv_table.h"
#include "ui/models/display_text.h"
#include "ui/plots/parts/curve_graph.h"
#include "ui/plots/parts/plot_canvas.h"
#include "ui/plots/parts/station_marks.h"
#include "ui/plots/parts/theme.h"

namespace tidemark {
namespace {

class DistributionPlot final : public LivePlot {
public:
    DistributionPlot()
        : LivePlot("distributionPlot", tr("Distribution")),
          m_histogram(addCurve(QColor(0x8f, 0xbb, 0xdc), tr("histogram"))),
          m_sorted(addCurve(QColor(0x08, 0x25, 0x4a), tr("sorted"), plot().yAxis2))
    {
        setAccessibleDescription(
            tr("All readings held: a histogram, and each one's rank in the sorted order. A selected "
               "station has a line at its median and a tick for each reading."));
        m_histogram->setStepped();
        m_histogram->fillDownTo(nullptr, QColor(0xb9, 0xd6, 0xeb));
        m_histogram->setFormat([](double count) { return countText(std::llround(count)); }, "readings");
        m_sorted->setFormat([](double percent) { return numberText(percent, 3) + '%'; }, "%");
        plot().yAxis->setLabel(tr("readings"));
        plot().yAxis2->setVisible(true);
        plot().yAxis2->setLabel(tr("rank (%)"));
        plot().yAxis2->setRange(0, 104);
        plot().yAxis2->ticker()->setTickCount(3);
        canvas().addPainting("main", [this](QCPPainter& painter) { drawStations(painter); });
    }

    void display(const Snapshot& snapshot) override
    {
        const bool any = snapshot.distribution && snapshot.distribution->held > 0;
        const QString message = any ? QString() : emptyText(snapshot);
        std::vector<std::string> selected;
        std::ranges::transform(snapshot.traces, std::back_inserter(selected), &StationTrace::name);
        if (!changed(m_shown, {selected, snapshot.distribution, message})) {
            return;
        }
        const Distribution shape = any ? *snapshot.distribution : Distribution();
        setCurves(shape);
        std::optional<Interval> keys =
            any ? std::optional(Interval{shape.edges.front(), shape.edges.back()}) : std::nullopt;
        m_stations.clear();
        for (const StationTrace& trace : snapshot.traces) {
            if (any && !trace.readings->empty()) {
                m_stations.push_back({trace.name, trace.place, trace.median, trace.readings});
                widen(keys, trace.median);
            }
        }
        plot().xAxis->setLabel(valueLabel(snapshot));
        setAutoKeyRange(keys ? std::optional(padded(*keys, 0.02)) : std::nullopt);
        redraw(message);
    }

protected:
    std::optional<Interval> autoValueRange() override
    {
        return Interval{0, std::max(valuesInView(plot().yAxis).value_or(Interval()).upper * 1.1, 1.1)};
    }

    void writeKey(CsvTable& table, double key) const override { table.reading(key); }

    Readout readoutAt(const QPointF& pixel, bool hasMouse) const override
    {
        Readout readout = LivePlot::readoutAt(pixel, hasMouse);
        for (const Station& station : m_stations) {
            if (std::abs(canvas().xAxis->coordToPixel(station.median) - pixel.x()) < 6) {
                readout << ReadoutLine{legendName(station.name, fontMetrics()) + ": " + readingText(station.median),
                                       themed(plotColour(station.place))};
            }
        }
        return readout;
    }

private:
    struct Station {
        std::string name;
        std::size_t place;
        double median;
        std::shared_ptr<const ReadingBuffer> readings;
    };

    void setCurves(const Distribution& shape)
    {
        Curve bars;
        for (std::size_t bin = 0; bin < shape.edges.size(); ++bin) {
            bars.add(shape.edges[bin], bin + 1 < shape.edges.size() ? shape.countIn(bin) : 0);
        }
        Curve sorted;
        for (std::size_t point = 0; point < shape.sorted.size(); ++point) {
            sorted.add(shape.sorted[point], 100.0 * (shape.rankOfPoint(point) + 1) / shape.held);
        }
        m_histogram->setCurve(std::move(bars));
        m_sorted->setCurve(std::move(sorted));
        const std::uint32_t outside = shape.held > 0 ? shape.held - (shape.below.back() - shape.below.front()) : 0;
        m_histogram->setName(countText(shape.held, "reading") +
                             (outside > 0 ? tr(", %1 far outside").arg(countText(outside)) : QString()));
        if (shape.held > 0) {
            m_sorted->setName(
                tr("sorted, %1 to %2").arg(legendText(shape.sorted.front()), legendText(shape.sorted.back())));
        }
    }

    void drawStations(QCPPainter& painter) const
    {
        constexpr std::size_t mostReadings = 20'000;
        constexpr int tickHeight = 4;
        const QCPAxis& axis = *canvas().xAxis;
        const QRect area = canvas().axisRect()->rect();
        painter.setAntialiasing(false);
        for (int row = 0; const Station& station : m_stations) {
            const QColor colour = themed(plotColour(station.place));
            const Readings readings = *station.readings;
            std::vector<bool> ticked(area.width());
            const auto tick = [&](double value, int top, int height) {
                if (const double x = axis.coordToPixel(value) - area.left(); x >= 0 && x < area.width()) {
                    if (const auto column = static_cast<int>(x); !ticked[column] || height > tickHeight) {
                        ticked[column] = true;
                        painter.fillRect(area.left() + column, top, 1, height, colour);
                    }
                }
            };
            row += readings.size() > 1 ? 1 : 0;
            for (std::size_t i = 0; i < readings.size() && readings.size() > 1;
                 i += readings.size() / mostReadings + 1) {
                tick(readings.value(i), area.bottom() + 1 - row * tickHeight, tickHeight - 1);
            }
            tick(station.median, area.top(), area.height());
        }
    }

    CurveGraph* m_histogram;
    CurveGraph* m_sorted;
    std::vector<Station> m_stations;
    std::optional<std::tuple<std::vector<std::string>, std::shared_ptr<const Distribution>, QString>> m_shown;
};

} // namespace

LivePlot* createDistributionPlot()
{
    return new DistributionPlot;
}

} // namespace tidemark
