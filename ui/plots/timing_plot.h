#pragma once

#include "ui/plots/live_plot.h"

namespace tidemark {

/// A plot over running time. It follows the newest samples until the user zooms or drags it.
class TimingPlot : public LivePlot {
    Q_OBJECT

public:
    using Range = std::pair<double, double>;

    void display(const Snapshot& snapshot) final;

    /// In seconds of running time.
    Range visibleRange();
    bool isHeld() const;

protected:
    using ValueOf = std::function<double(const PerformanceSample&)>;

    TimingPlot(const QString& name, const QString& title);

    /// A graph of a figure of each sample, which is NaN where there is none. The legend has the latest, unless
    /// there have been updates without one since.
    CurveGraph* addSeries(std::size_t colour, const QString& label, ValueOf value, QCPAxis* valueAxis = nullptr);
    /// Takes what else it needs. Returns what to show instead of the plot, if anything.
    virtual QString prepare(const Snapshot& snapshot);

private:
    void setSamples(const std::vector<PerformanceSample>& samples);

    std::vector<std::pair<CurveGraph*, ValueOf>> m_series;
    double m_newest = -1;
    std::uint64_t m_updates = 0;
};

} // namespace tidemark
