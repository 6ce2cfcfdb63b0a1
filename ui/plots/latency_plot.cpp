#include "ui/plots/plots.h"

#include "ui/models/display_text.h"
#include "ui/plots/parts/curve_graph.h"
#include "ui/plots/parts/latency_axis.h"

namespace tidemark {
namespace {

class LatencyPlot final : public TimingPlot {
public:
    LatencyPlot() : TimingPlot("latencyPlot", tr("Latency")), m_deadline(canvas())
    {
        setAccessibleDescription(
            tr("From an update's arrival, or the time it was due, to its result; five samples a second."));
        useLatencyAxis(*plot().yAxis);
        addLine(0, "p50", &LatencySummary::p50Us);
        addLine(4, "p99", &LatencySummary::p99Us);
        addLine(3, "max", &LatencySummary::maxUs);
    }

protected:
    QString prepare(const Snapshot& snapshot) override
    {
        m_deadline.set(snapshot.totals.deadline);
        return TimingPlot::prepare(snapshot);
    }

    std::optional<Interval> autoValueRange() override
    {
        std::optional<Interval> values = valuesInView(plot().yAxis);
        widen(values, m_deadline.microseconds());
        return logRangeFor(values);
    }

    QStringList legendEntries() const override { return TimingPlot::legendEntries() + m_deadline.legendEntries(); }

private:
    void addLine(std::size_t colour, const QString& label, double LatencySummary::* value)
    {
        addSeries(colour, label, [value](const PerformanceSample& sample) {
            return sample.latency.count > 0 ? std::max(sample.latency.*value, 0.1) : NAN;
        })->setFormat(latencyText, "µs");
    }

    DeadlineLine m_deadline;
};

} // namespace

TimingPlot* createLatencyPlot()
{
    return new LatencyPlot;
}

} // namespace tidemark
