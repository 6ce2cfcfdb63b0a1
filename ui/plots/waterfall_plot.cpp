#include "ui/plots/plots.h"

#include "ui/models/csv_table.h"
#include "ui/models/display_text.h"
#include "ui/plots/heatmap_plot.h"
#include "ui/plots/parts/plot_canvas.h"
#include "ui/plots/parts/plot_header.h"
#include "ui/plots/parts/station_marks.h"

namespace tidemark {
namespace {

class WaterfallPlot final : public HeatmapPlot {
public:
    WaterfallPlot() : HeatmapPlot("waterfallPlot", tr("Waterfall")), m_marks(canvas())
    {
        setAccessibleDescription(tr("The distribution over time, from looks at the index between batches. The marks on "
                                    "the right are the selected stations' medians."));
    }

    void display(const Snapshot& snapshot) override
    {
        const bool any =
            snapshot.distributions && !snapshot.distributions->buckets().empty() && snapshot.totals.stations > 0;
        const QString message = any ? QString() : emptyText(snapshot);
        m_marks.update(snapshot);
        const bool moved = followTimes(any ? dataTimesOf(snapshot) : std::nullopt);
        if (!changed(m_shown, {snapshot.distributions, message}) && !moved) {
            if (changed(m_revision, snapshot.revision)) {
                plot().update();
            }
            return;
        }
        m_ranks = snapshot.distributions;
        m_silences = silencesOf(snapshot.fleet);
        plot().yAxis->setLabel(valueLabel(snapshot));
        redraw(message);
    }

    QByteArray csv() const override
    {
        CsvTable table({"time", "rank_percent", "value"});
        forEachInView([&](std::size_t bucket) {
            for (std::size_t rank = 0; rank < m_ranks->channels(); ++rank) {
                table.time(keyOf(m_ranks->buckets()[bucket].last))
                    .number(100.0 * static_cast<double>(rank) / static_cast<double>(m_ranks->channels() - 1))
                    .reading(m_ranks->sample(bucket, rank).last);
            }
        });
        return table.bytes();
    }

protected:
    Heatmap fill(Heatmap grid) const override { return densityOf(*m_ranks, m_silences, std::move(grid)); }

    std::optional<Interval> autoValueRange() override
    {
        std::optional<Interval> values;
        forEachInView([&](std::size_t bucket) {
            widen(values, m_ranks->sample(bucket, 0).low);
            widen(values, m_ranks->sample(bucket, m_ranks->channels() - 1).high);
        });
        return values ? padded(*values, 0.04) : rangeOf(*plot().yAxis);
    }

    QStringList legendEntries() const override
    {
        const double rowHeight = heatmap().values.size() / heatmap().rows;
        return {legendScale("0", tr("%1% of the readings in a step of %2")
                                     .arg(numberText(heatmap().scale.upper, 2), numberText(rowHeight, 2)))};
    }

    Readout readoutAt(const QPointF& pixel, bool hasMouse) const override
    {
        Readout readout = hasMouse ? LivePlot::readoutAt(pixel, hasMouse) : Readout();
        const double value = canvas().yAxis->pixelToCoord(pixel.y());
        if (const double share = heatmap().at(canvas().xAxis->pixelToCoord(pixel.x()), value); hasMouse) {
            readout << ReadoutLine{
                tr("about %1: %2%")
                    .arg(scaledText(value, heatmap().values.size(), 4), numberText(std::isnan(share) ? 0 : share, 2))};
        }
        return readout;
    }

private:
    void forEachInView(const std::function<void(std::size_t)>& visit) const
    {
        const Interval keys = rangeOf(*canvas().xAxis);
        for (std::size_t i = 0; m_ranks && i < m_ranks->buckets().size(); ++i) {
            if (keyOf(m_ranks->buckets()[i].last) >= keys.lower && keyOf(m_ranks->buckets()[i].first) <= keys.upper) {
                visit(i);
            }
        }
    }

    StationMarks m_marks;
    std::shared_ptr<const Timeline> m_ranks;
    std::vector<Interval> m_silences;
    std::optional<std::pair<std::shared_ptr<const Timeline>, QString>> m_shown;
    std::optional<std::uint64_t> m_revision;
};

} // namespace

LivePlot* createWaterfallPlot()
{
    return new WaterfallPlot;
}

} // namespace tidemark
