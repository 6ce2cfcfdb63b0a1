#include "ui/plots/plots.h"

#include "ui/models/display_text.h"
#include "ui/models/gpu_sensors.h"
#include "ui/plots/parts/curve_graph.h"

namespace tidemark {
namespace {

constexpr double mebibyte = 1 << 20;
constexpr double gibibyte = 1 << 30;

/// Tidemark's share can be a thousandth of the total, so each has an axis of its own.
class MemoryPlot final : public TimingPlot {
public:
    MemoryPlot(bool onGpu, const GpuSensors& sensors) : TimingPlot("memoryPlot", {}), m_sensors(sensors)
    {
        addBytes(0, "Tidemark", [](const MemoryUse& use) { return use.ownBytes; });
        addBytes(2, tr("sorted"), [](const MemoryUse& use) { return use.index.sortedBytes; });
        addBytes(3, tr("stations"), [](const MemoryUse& use) { return use.index.stationBytes; });
        addBytes(4, tr("scratch"), [](const MemoryUse& use) {
            return use.index.bytes - std::min(use.index.sortedBytes + use.index.stationBytes, use.index.bytes);
        });
        m_used = addSeries(
            6, {},
            [](const PerformanceSample& sample) { return static_cast<double>(sample.memory.usedBytes) / gibibyte; },
            plot().yAxis2);
        m_used->setFormat([](double used) { return bytesText(std::llround(used * gibibyte)); }, "GiB");
        m_used->setDashed();
        plot().yAxis->setLabel("own (MiB)");
        plot().yAxis2->setVisible(true);
        plot().yAxis2->ticker()->setTickCount(3);
        describe(onGpu);
    }

protected:
    void followBackend(const BackendInfo& backend) override
    {
        if (backend.onGpu != m_onGpu) {
            describe(backend.onGpu);
        }
    }

    QString prepare(const Snapshot& snapshot) override
    {
        const std::size_t total = snapshot.performance.back().memory.totalBytes;
        m_used->setName(tr("%1 of %2").arg(m_used->name(), bytesText(total)));
        plot().yAxis2->setRange(0, static_cast<double>(total) / gibibyte);
        if (!m_onGpu && !snapshot.backend.faults.empty()) {
            setNote(tr("Until the CPU took over, this was the GPU's memory."));
        } else if (!m_sensors.readings().empty()) {
            setNote(driverText(m_sensors.readings().back()));
        }
        return {};
    }

    std::optional<Interval> autoValueRange() override
    {
        return Interval{0, std::max(valuesInView(plot().yAxis).value_or(Interval()).upper * 1.2, 1.0)};
    }

private:
    void describe(bool onGpu)
    {
        m_onGpu = onGpu;
        m_used->setLabel(onGpu ? tr("device") : tr("host"));
        plot().yAxis2->setLabel(m_used->label() + " (GiB)");
        setAccessibleDescription(
            onGpu ? tr("Tidemark's buffers by purpose, and all that is in use on the device. That includes other "
                       "programs, and the few hundred MiB that CUDA itself takes for each.")
                  : tr("The CPU backend uses no GPU: this is Tidemark's resident memory, the index's parts of it, and "
                       "all that is in use on this machine."));
        setTitle(onGpu ? tr("GPU memory") : tr("Host memory"));
    }

    static QString driverText(const GpuReading& reading)
    {
        const auto text = [](std::size_t bytes) {
            return countText(std::llround(static_cast<double>(bytes) / mebibyte));
        };
        if (!reading.usedBytes || !reading.totalBytes) {
            return {};
        }
        return tr("As nvidia-smi has it: %1 of %2 MiB").arg(text(*reading.usedBytes), text(*reading.totalBytes)) +
               (reading.processBytes ? tr("; this process, with CUDA's own, %1").arg(text(*reading.processBytes))
                                     : QString());
    }

    void addBytes(std::size_t colour, const QString& label, std::size_t (*bytes)(const MemoryUse&))
    {
        addSeries(colour, label, [bytes](const PerformanceSample& sample) {
            return static_cast<double>(bytes(sample.memory)) / mebibyte;
        })->setFormat([](double value) { return bytesText(std::llround(value * mebibyte)); }, "MiB");
    }

    const GpuSensors& m_sensors;
    bool m_onGpu = false;
    CurveGraph* m_used = nullptr;
};

} // namespace

TimingPlot* createMemoryPlot(const BackendInfo& backend, const GpuSensors& sensors)
{
    return new MemoryPlot(backend.onGpu, sensors);
}

} // namespace tidemark
