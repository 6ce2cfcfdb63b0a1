#include "ui/plots/plots.h"

#include "ui/models/display_text.h"
#include "ui/plots/parts/curve_graph.h"

namespace tidemark {
namespace {

class BatchesPlot final : public TimingPlot {
public:
    BatchesPlot() : TimingPlot("batchesPlot", tr("Batches"))
    {
        setAccessibleDescription(tr("The updates in a batch, and the most that waited in a source's queue."));
        plot().yAxis->setScaleType(QCPAxis::stLogarithmic);
        plot().yAxis->setTicker(QSharedPointer<QCPAxisTickerLog>::create());
        plot().yAxis->setNumberFormat("g");
        plot().yAxis->setLabel(tr("updates"));
        addCount(1, tr("queue"),
                 [](const PerformanceSample& s) { return static_cast<double>(s.pressure.deepestQueue); });
        addCount(2, tr("largest batch"),
                 [](const PerformanceSample& s) { return static_cast<double>(s.pressure.largestBatch); });
        addCount(0, tr("mean batch"), [](const PerformanceSample& s) {
            return static_cast<double>(s.latency.count) / static_cast<double>(s.pressure.batches);
        });
    }

protected:
    std::optional<Interval> autoValueRange() override
    {
        return Interval{0.8, std::max(valuesInView(plot().yAxis).value_or(Interval()).upper * 1.5, 40.0)};
    }

private:
    void addCount(std::size_t colour, const QString& label, const ValueOf& count)
    {
        addSeries(colour, label,
                  [count](const PerformanceSample& sample) {
                      return sample.latency.count > 0 && count(sample) > 0 ? count(sample) : NAN;
                  })
            ->setFormat([](double value) { return value < 10 ? numberText(value, 2) : countText(std::llround(value)); },
                        "updates");
    }
};

} // namespace

TimingPlot* createBatchesPlot()
{
    return new BatchesPlot;
}

} // namespace tidemark
