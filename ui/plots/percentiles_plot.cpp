#include "ui/plots/plots.h"

#include "ui/models/csv_table.h"
#include "ui/models/display_text.h"
#include "ui/plots/parts/curve_graph.h"
#include "ui/plots/parts/latency_axis.h"

namespace tidemark {
namespace {

/// Keys count nines: 1 is 90%, and 2 is 99%.
double percentOf(double nines)
{
    return 100 * (1 - std::pow(10, -std::max(nines, 0.0)));
}

class PercentilesPlot final : public LivePlot {
public:
    PercentilesPlot()
        : LivePlot("percentilesPlot", tr("Percentiles")), m_graph(addCurve(plotColour(0), tr("latency"))),
          m_deadline(canvas())
    {
        setAccessibleDescription(tr("The latency that each share of all updates has kept to."));
        useLatencyAxis(*plot().yAxis);
        m_graph->setFormat(latencyText, "µs");
        const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
        ticker->addTick(std::log10(2), "50%");
        for (int nines = 1; nines <= mostNines; ++nines) {
            ticker->addTick(nines, numberText(percentOf(nines), 8) + '%');
        }
        plot().xAxis->setTicker(ticker);
        plot().xAxis->setLabel(tr("percentile"));
    }

    void display(const Snapshot& snapshot) override
    {
        const QString message = snapshot.latencies ? QString() : emptyText(snapshot);
        m_deadline.set(snapshot.totals.deadline);
        if (!changed(m_shown, {snapshot.latencies, m_deadline.legendEntries().size(), message})) {
            return;
        }
        LatencySummary all = snapshot.totals.latency;
        all.count = 0;
        for (const LatencyBin& bin : snapshot.latencies ? *snapshot.latencies : LatencyBins()) {
            all.count += bin.count;
        }
        constexpr double spacing = 0.02;
        const double nines = std::clamp<double>(std::log10(static_cast<double>(all.count)), 1, mostNines);
        Curve curve;
        for (int i = 0; all.count > 0 && i * spacing <= nines; ++i) {
            curve.add(i * spacing, std::max(percentileUs(*snapshot.latencies, all, percentOf(i * spacing) / 100), 0.1));
        }
        m_graph->setCurve(std::move(curve));
        m_graph->setName(tr("%1, max %2").arg(countText(all.count, "update"), latencyText(all.maxUs)));
        setAutoKeyRange(all.count > 0 ? std::optional(Interval{0, nines + 0.2}) : std::nullopt);
        redraw(message);
    }

protected:
    std::optional<Interval> autoValueRange() override
    {
        std::optional<Interval> values = valuesInView(plot().yAxis);
        widen(values, m_deadline.microseconds());
        return logRangeFor(values);
    }

    QStringList legendEntries() const override { return LivePlot::legendEntries() + m_deadline.legendEntries(); }
    QString keyText(double key) const override
    {
        return 'p' + numberText(percentOf(key), std::clamp(qRound(key) + 2, 2, 10));
    }
    void writeKey(CsvTable& table, double key) const override { table.number(percentOf(key)); }

private:
    static constexpr int mostNines = 6;

    CurveGraph* m_graph;
    DeadlineLine m_deadline;
    std::optional<std::tuple<std::shared_ptr<const LatencyBins>, qsizetype, QString>> m_shown;
};

} // namespace

LivePlot* createPercentilesPlot()
{
    return new PercentilesPlot;
}

} // namespace tidemark
