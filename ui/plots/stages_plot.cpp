#include "ui/plots/plots.h"

#include "ui/models/display_text.h"
#include "ui/plots/parts/curve_graph.h"
#include "ui/plots/parts/latency_axis.h"

namespace tidemark {
namespace {

class StagesPlot final : public TimingPlot {
public:
    StagesPlot() : TimingPlot("stagesPlot", tr("Stages"))
    {
        setAccessibleDescription(
            tr("The mean time that an update spends in each stage. Together they are its latency."));
        useLatencyAxis(*plot().yAxis);
        for (std::size_t stage = 0; stage < stageNames.size(); ++stage) {
            addSeries(stage, stageNames[stage], [stage](const PerformanceSample& sample) {
                const double us = sample.stageUs[stage];
                return us > 0 ? std::max(us / static_cast<double>(sample.latency.count), 0.01) : NAN;
            })->setFormat(latencyText, "µs");
        }
    }

protected:
    std::optional<Interval> autoValueRange() override { return logRangeFor(valuesInView(plot().yAxis)); }
};

} // namespace

TimingPlot* createStagesPlot()
{
    return new StagesPlot;
}

} // namespace tidemark
