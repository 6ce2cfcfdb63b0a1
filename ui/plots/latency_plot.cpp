#include "plots.h"

#include "display_text.h"

#include <qcustomplot.h>

#include <array>

namespace tidemark {
namespace {

class LatencyTicker final : public QCPAxisTickerLog {
protected:
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override
    {
        return latencyText(tick);
    }
};

class LatencyPlot final : public TimingPlot {
public:
    LatencyPlot() : TimingPlot("latencyPlot", tr("Latency"))
    {
        setToolTip(tr("From an update's arrival, or the time it was due, to its result; five samples a second."));
        plot().yAxis->setScaleType(QCPAxis::stLogarithmic);
        plot().yAxis->setTicker(QSharedPointer<LatencyTicker>::create());
        for (Line& line : m_lines) {
            line.graph = addGraph(plotColour(line.colour), line.name);
            line.graph->setScatterStyle({QCPScatterStyle::ssDisc, 1.5}); // A sample between two silences has no line.
        }
    }

protected:
    void setSamples(const std::vector<PerformanceSample>& samples) override
    {
        double lowest = 10;
        double highest = 100;
        for (const Line& line : m_lines) {
            Curve curve;
            QString name = line.name;
            for (const PerformanceSample& sample : samples) {
                const double us = std::max(sample.latency.*line.value, 0.1);
                curve.add(sample.seconds, sample.latency.count > 0 ? us : NAN);
                if (sample.latency.count > 0) {
                    lowest = std::min(lowest, us);
                    highest = std::max(highest, us);
                    name = line.name + (' ' + latencyText(us));
                }
            }
            setCurve(line.graph, curve);
            line.graph->setName(name);
        }
        // Over a narrower range the ticker gives up powers of ten, and its labels collide.
        plot().yAxis->setRange(lowest / 1.3, std::max(highest * 1.5, lowest * 40));
    }

private:
    struct Line {
        const char* name;
        double LatencySummary::* value;
        std::size_t colour;
        QCPGraph* graph = nullptr;
    };

    std::array<Line, 3> m_lines = {
        {{"p50", &LatencySummary::p50Us, 0}, {"p99", &LatencySummary::p99Us, 4}, {"max", &LatencySummary::maxUs, 3}}};
};

} // namespace

TimingPlot* createLatencyPlot()
{
    return new LatencyPlot;
}

} // namespace tidemark
