#pragma once

#include "ui/plots/live_plot.h"

namespace tidemark {

/// A plot over running time. It follows the newest samples until the user zooms or drags it.
class TimingPlot : public LivePlot {
    Q_OBJECT

public:
    using Range = std::pair<double, double>;

    void display(const Snapshot& snapshot) final;

    /// The range of the time axis, in seconds of running time.
    Range visibleRange();
    /// Whether the user has zoomed or dragged the time axis.
    bool isHeld() const;

protected:
    using ValueOf = std::function<double(const PerformanceSample&)>;

    TimingPlot(const QString& name, const QString& title);

    /// Adds a graph of one figure of each sample; `value` returns NaN for a sample without it. The legend shows the
    /// latest figure, unless later samples had updates but no such figure.
    CurveGraph* addSeries(std::size_t colour, const QString& label, ValueOf value, QCPAxis* valueAxis = nullptr);
    /// Lets a subclass take other data from the snapshot. Returns a message to show instead of the plot, or an empty
    /// text.
    virtual QString prepare(const Snapshot& snapshot);

private:
    void setSamples(const std::vector<PerformanceSample>& samples);

    std::vector<std::pair<CurveGraph*, ValueOf>> m_series;
    double m_newest = -1;
    std::uint64_t m_updates = 0;
};

} // namespace tidemark
