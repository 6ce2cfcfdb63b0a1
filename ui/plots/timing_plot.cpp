#include "timing_plot.h"

#include <qcustomplot.h>

namespace tidemark {
namespace {

class RunningTimeTicker final : public QCPAxisTickerTime {
protected:
    double getTickStep(const QCPRange& range) override
    {
        setTimeFormat(range.size() < 5 ? "%m:%s.%z" : "%m:%s");
        return QCPAxisTickerTime::getTickStep(range);
    }
};

} // namespace

TimingPlot::TimingPlot(const QString& name, const QString& title) : LivePlot(name, title)
{
    const auto ticker = QSharedPointer<RunningTimeTicker>::create();
    ticker->setTickCount(4);
    plot().xAxis->setTicker(ticker);
    plot().setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    plot().axisRect()->setRangeDrag(Qt::Horizontal);
    plot().axisRect()->setRangeZoom(Qt::Horizontal);
    connect(plot().xAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this, [this](const QCPRange& range) {
        if (!m_settingRange) {
            holdAt(Range(range.lower, range.upper));
            emit held(m_held);
        }
    });
    connect(&plot(), &QCustomPlot::mouseDoubleClick, this, [this] {
        holdAt(std::nullopt);
        emit held(m_held);
    });
}

void TimingPlot::display(const Snapshot& snapshot)
{
    const std::vector<PerformanceSample>& samples = snapshot.performance;
    if (!samples.empty() && m_newest.second != samples.back().seconds) {
        m_newest = {samples.front().seconds, samples.back().seconds};
        setSamples(samples);
        showRange();
    }
}

TimingPlot::Range TimingPlot::visibleRange()
{
    return {plot().xAxis->range().lower, plot().xAxis->range().upper};
}

void TimingPlot::holdAt(std::optional<Range> range)
{
    m_held = range;
    showRange();
}

void TimingPlot::showRange()
{
    constexpr double shortestSeconds = 10;
    const Range range =
        m_held.value_or(Range(m_newest.first, std::max(m_newest.first + shortestSeconds, m_newest.second)));
    m_settingRange = true;
    plot().xAxis->setRange(range.first, range.second);
    m_settingRange = false;
    plot().xAxis->setLabel(m_held ? tr("running time (min:s); double-click to follow") : tr("running time (min:s)"));
    redraw();
}

} // namespace tidemark
