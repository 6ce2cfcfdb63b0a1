#pragma once

#include "engine/core/timing/latency_deadline.h"
#include "ui/models/plot_data.h"

class QCPAxis;

namespace tidemark {

class PlotCanvas;

/// Makes the axis logarithmic, for values in microseconds.
void useLatencyAxis(QCPAxis& axis);
/// A range of a logarithmic axis that has these values in it.
Interval logRangeFor(const std::optional<Interval>& values);

/// Draws the deadline across a plot of latencies.
class DeadlineLine {
public:
    /// This object must exist for as long as the canvas is painted.
    explicit DeadlineLine(PlotCanvas& canvas);

    void set(const std::optional<LatencyDeadline>& deadline) { m_deadline = deadline; }
    /// Returns NaN if there is no deadline.
    double microseconds() const;
    /// A legend entry with the deadline and its misses, or none if there is no deadline.
    QStringList legendEntries() const;

private:
    std::optional<LatencyDeadline> m_deadline;
};

} // namespace tidemark
