#include "ui/plots/timing_plot.h"

#include "ui/models/display_text.h"
#include "ui/plots/parts/curve_graph.h"

namespace tidemark {

TimingPlot::TimingPlot(const QString& name, const QString& title) : LivePlot(name, title)
{
    useTimeAxis(TimeAxis::Running);
}

void TimingPlot::display(const Snapshot& snapshot)
{
    const std::vector<PerformanceSample>& samples = snapshot.performance;
    if (samples.empty()) {
        redraw(snapshot.starting ? emptyText(snapshot) : QString());
        return;
    }
    // While no updates arrive, the plot is redrawn only about once a second.
    const double newest = samples.back().seconds;
    const bool idle = snapshot.totals.updates == m_updates && m_newest >= 0;
    if (newest <= m_newest + (idle ? 0.9 : 0)) {
        return;
    }
    m_newest = newest;
    m_updates = snapshot.totals.updates;
    setSamples(samples);
    const QString message = prepare(snapshot);
    constexpr double shortestSeconds = 10;
    constexpr double longestSeconds = 120;
    const double first = std::max(samples.front().seconds, newest - longestSeconds);
    setAutoKeyRange(message.isEmpty() ? std::optional(Interval{first, std::max(first + shortestSeconds, newest)})
                                      : std::nullopt);
    redraw(message);
}

CurveGraph* TimingPlot::addSeries(std::size_t colour, const QString& label, ValueOf value, QCPAxis* valueAxis)
{
    return m_series.emplace_back(addCurve(plotColour(colour), label, valueAxis), std::move(value)).first;
}

void TimingPlot::setSamples(const std::vector<PerformanceSample>& samples)
{
    for (const auto& [graph, valueOf] : m_series) {
        Curve curve;
        double latest = NAN;
        for (const PerformanceSample& sample : samples) {
            curve.add(sample.seconds, valueOf(sample));
            latest = std::isnan(curve.values.back()) && sample.latency.count == 0 ? latest : curve.values.back();
        }
        graph->setName(std::isnan(latest) ? QString() : graph->label() + ' ' + graph->text(latest));
        graph->setCurve(std::move(curve));
    }
}

QString TimingPlot::prepare(const Snapshot& snapshot)
{
    return snapshot.totals.updates == 0 ? emptyText(snapshot) : QString();
}

TimingPlot::Range TimingPlot::visibleRange()
{
    return {plot().xAxis->range().lower, plot().xAxis->range().upper};
}

bool TimingPlot::isHeld() const
{
    return view().extent(TimeAxis::Running) != Extent();
}

} // namespace tidemark
