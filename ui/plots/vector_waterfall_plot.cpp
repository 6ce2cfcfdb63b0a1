#include "ui/plots/plots.h"

#include "ui/models/csv_table.h"
#include "ui/models/display_text.h"
#include "ui/plots/heatmap_plot.h"
#include "ui/plots/parts/plot_canvas.h"
#include "ui/plots/parts/plot_header.h"
#include "ui/plots/parts/station_marks.h"
#include "ui/plots/parts/theme.h"

namespace tidemark {
namespace {

class VectorWaterfallPlot final : public HeatmapPlot {
public:
    VectorWaterfallPlot() : HeatmapPlot("vectorWaterfallPlot", tr("Vector waterfall"))
    {
        setAccessibleDescription(
            tr("The vectors of the station that was selected last, over time. A cell shows the most "
               "unusual of its readings."));
        plot().yAxis->setLabel(tr("reading number"));
    }

    void display(const Snapshot& snapshot) override
    {
        QString message;
        if (!snapshot.waterfall) {
            message = snapshot.traces.empty() ? selectionText(snapshot)
                                              : tr("The selected stations send one reading at a time. To make vectors, "
                                                   "edit the source and choose several columns, or a window.");
        }
        const auto trace = std::ranges::find(snapshot.traces, snapshot.waterfallStation, &StationTrace::name);
        m_place = trace != snapshot.traces.end() ? trace->place : 0;
        const bool moved = followTimes(snapshot.waterfall ? streamTimesOf(snapshot) : std::nullopt);
        if (!changed(m_shown, {snapshot.waterfall, m_place, message}) && !moved) {
            return;
        }
        m_waterfall = snapshot.waterfall;
        m_station = snapshot.waterfallStation;
        m_unit = valueLabel(snapshot);
        redraw(message);
    }

    QByteArray csv() const override
    {
        CsvTable table({"time", "first_reading", "last_reading", "low", "high"});
        for (std::size_t i = 0; m_waterfall && i < m_waterfall->cells().buckets().size(); ++i) {
            const Timeline& cells = m_waterfall->cells();
            const double key = keyOf(cells.buckets()[i].last);
            for (std::size_t channel = 0; channel < cells.channels() && canvas().xAxis->range().contains(key);
                 ++channel) {
                if (const Timeline::Sample& cell = cells.sample(i, channel); !std::isnan(cell.low)) {
                    const auto before = static_cast<double>(channel * m_waterfall->stride());
                    table.time(key).number(before + 1).number(before + static_cast<double>(m_waterfall->stride()));
                    table.reading(cell.low).reading(cell.high);
                }
            }
        }
        return table.bytes();
    }

protected:
    Heatmap fill(Heatmap grid) const override { return heatmapOf(*m_waterfall, std::move(grid)); }

    std::optional<Interval> autoValueRange() override
    {
        return Interval{0.5, static_cast<double>(m_waterfall->longest()) + 0.5};
    }

    QStringList legendEntries() const override
    {
        return {legendEntry(themed(plotColour(m_place)), legendName(m_station, fontMetrics())),
                legendScale(scaledText(heatmap().scale.lower, heatmap().scale.size(), 4),
                            scaledText(heatmap().scale.upper, heatmap().scale.size(), 4) + ", " + m_unit)};
    }

    Readout readoutAt(const QPointF& pixel, bool hasMouse) const override
    {
        Readout readout = hasMouse ? LivePlot::readoutAt(pixel, hasMouse) : Readout();
        const double number = canvas().yAxis->pixelToCoord(pixel.y());
        if (const double value = heatmap().at(canvas().xAxis->pixelToCoord(pixel.x()), number);
            hasMouse && !std::isnan(value)) {
            readout << ReadoutLine{tr("reading %1: %2").arg(std::llround(number)).arg(readingText(value))};
        }
        return readout;
    }

private:
    std::shared_ptr<const Waterfall> m_waterfall;
    std::string m_station;
    std::size_t m_place = 0;
    QString m_unit;
    std::optional<std::tuple<std::shared_ptr<const Waterfall>, std::size_t, QString>> m_shown;
};

} // namespace

LivePlot* createVectorWaterfallPlot()
{
    return new VectorWaterfallPlot;
}

} // namespace tidemark
