#pragma once

#include "live_plot.h"

namespace tidemark {

/// A plot over running time. It follows the newest samples until the user zooms or drags it.
class TimingPlot : public LivePlot {
    Q_OBJECT

public:
    using Range = std::pair<double, double>;

    void display(const Snapshot& snapshot) final;

    /// In seconds of running time.
    Range visibleRange();
    bool isHeld() const { return m_held.has_value(); }
    /// Nothing follows the newest samples again.
    void holdAt(std::optional<Range> range);

signals:
    /// By the user.
    void held(std::optional<tidemark::TimingPlot::Range> range);

protected:
    TimingPlot(const QString& name, const QString& title);

    /// Sets the graphs and the value axes. There is at least one sample.
    virtual void setSamples(const std::vector<PerformanceSample>& samples) = 0;

private:
    void showRange();

    Range m_newest = {0, 0};
    std::optional<Range> m_held;
    bool m_settingRange = false;
};

} // namespace tidemark
