#pragma once

#include "engine/core/timing/latency_deadline.h"
#include "ui/models/plot_data.h"

class QCPAxis;

namespace tidemark {

class PlotCanvas;

/// Logarithmic, for microseconds.
void useLatencyAxis(QCPAxis& axis);
/// A range of a logarithmic axis that has these values in it.
Interval logRangeFor(const std::optional<Interval>& values);

/// A line across a plot of latencies.
class DeadlineLine {
public:
    /// It must last for as long as the canvas is drawn.
    explicit DeadlineLine(PlotCanvas& canvas);

    void set(const std::optional<LatencyDeadline>& deadline) { m_deadline = deadline; }
    /// NaN if there is none.
    double microseconds() const;
    /// The limit and its misses, as a legend has them; no entry if there is none.
    QStringList legendEntries() const;

private:
    std::optional<LatencyDeadline> m_deadline;
};

} // namespace tidemark
