#include "plots.h"

#include "display_text.h"

#include <qcustomplot.h>

namespace tidemark {
namespace {

/// Tidemark's share can be a thousandth of the total, so each has an axis of its own.
class MemoryPlot final : public TimingPlot {
public:
    explicit MemoryPlot(bool onGpu)
        : TimingPlot("memoryPlot", onGpu ? tr("GPU memory") : tr("Host memory")),
          m_whole(onGpu ? tr("device") : tr("host")), m_own(addGraph(plotColour(0), "Tidemark")),
          m_used(addGraph(plotColour(1), m_whole, plot().yAxis2))
    {
        setToolTip(
            onGpu ? tr("Tidemark's buffers, and all that is in use on the device. That includes other programs, and "
                       "the few hundred MiB that CUDA itself takes for each.")
                  : tr("The CPU backend uses no GPU: this is Tidemark's resident memory, and all that is in use "
                       "on this machine."));
        plot().yAxis->setLabel("Tidemark (MiB)");
        plot().yAxis->setLabelColor(plotColour(0));
        plot().yAxis2->setVisible(true);
        plot().yAxis2->setLabel(m_whole + " (GiB)");
        plot().yAxis2->setLabelColor(plotColour(1));
    }

protected:
    void setSamples(const std::vector<PerformanceSample>& samples) override
    {
        const auto mebibytes = [](std::size_t bytes) { return static_cast<double>(bytes) / (1 << 20); };
        Curve own;
        Curve used;
        for (const PerformanceSample& sample : samples) {
            own.add(sample.seconds, mebibytes(sample.memory.ownBytes));
            used.add(sample.seconds, mebibytes(sample.memory.usedBytes) / 1024);
        }
        const MemoryUse& now = samples.back().memory;
        setCurve(m_own, own);
        setCurve(m_used, used);
        m_own->setName("Tidemark " + bytesText(now.ownBytes));
        m_used->setName(tr("%1 %2 of %3").arg(m_whole, bytesText(now.usedBytes), bytesText(now.totalBytes)));
        plot().yAxis->setRange(0, std::max(std::ranges::max(own.values) * 1.3, 1.0));
        plot().yAxis2->setRange(0, mebibytes(now.totalBytes) / 1024);
    }

private:
    QString m_whole;
    QCPGraph* m_own;
    QCPGraph* m_used;
};

} // namespace

TimingPlot* createMemoryPlot(const BackendInfo& backend)
{
    return new MemoryPlot(backend.onGpu);
}

} // namespace tidemark
