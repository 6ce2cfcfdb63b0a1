#include "ui/plots/plots.h"

#include "ui/models/display_text.h"
#include "ui/models/gpu_sensors.h"
#include "ui/plots/parts/curve_graph.h"

namespace tidemark {
namespace {

class GpuPlot final : public TimingPlot {
public:
    GpuPlot(BackendInfo backend, const GpuSensors& sensors)
        : TimingPlot("gpuPlot", tr("GPU load")), m_backend(std::move(backend)), m_sensors(sensors),
          m_load(addCurve(plotColour(0), tr("load"))), m_temperature(addCurve(plotColour(1), tr("temperature"))),
          m_power(addCurve(plotColour(2), tr("power"), plot().yAxis2))
    {
        setAccessibleDescription(tr("The whole card's load, temperature and power, from NVML, once a second."));
        plot().yAxis->setLabel("%, °C");
        plot().yAxis2->setVisible(true);
        plot().yAxis2->setLabel("W");
        plot().yAxis2->ticker()->setTickCount(3);
    }

protected:
    /// Keeps showing the card after the CPU has taken over from it.
    void followBackend(const BackendInfo& backend) override
    {
        if (!m_backend.onGpu) {
            m_backend = backend;
        }
    }

    QString prepare(const Snapshot& /*snapshot*/) override
    {
        if (!m_backend.onGpu) {
            return tr("No GPU is in use: %1. With an NVIDIA card and its driver, start Tidemark with --backend cuda.")
                .arg(QString::fromStdString(m_backend.reason));
        }
        if (!m_sensors.problem().isEmpty()) {
            return tr("NVML cannot be used: %1. It comes with NVIDIA's driver; see whether nvidia-smi works.")
                .arg(m_sensors.problem());
        }
        if (m_sensors.readings().empty()) {
            return tr("Asking NVML…");
        }
        plotFigure(*m_load, &GpuReading::loadPercent, "%");
        plotFigure(*m_temperature, &GpuReading::celsius, "°C");
        plotFigure(*m_power, &GpuReading::watts, "W");
        if (const double limit = m_sensors.readings().back().limitWatts; !std::isnan(limit)) {
            m_power->setName(tr("%1 of %2 W").arg(m_power->name(), numberText(limit, 4)));
        }
        return {};
    }

    std::optional<Interval> autoValueRange() override
    {
        const double limit = m_sensors.readings().back().limitWatts;
        const double most = std::fmax(valuesInView(plot().yAxis2).value_or(Interval{0, 1}).upper, limit);
        plot().yAxis2->setRange(0, most * 1.04);
        return Interval{0, std::max(valuesInView(plot().yAxis).value_or(Interval()).upper, 100.0) * 1.04};
    }

private:
    void plotFigure(CurveGraph& line, double GpuReading::* figure, const QString& unit)
    {
        Curve curve;
        for (const GpuReading& reading : m_sensors.readings()) {
            curve.add(reading.seconds, reading.*figure);
        }
        line.setFormat([unit](double value) { return QString::number(value, 'f', 0) + ' ' + unit; }, unit);
        line.setName(line.label() + ' ' +
                     (std::isnan(curve.values.back()) ? tr("not reported") : line.text(curve.values.back())));
        line.setCurve(std::move(curve));
    }

    BackendInfo m_backend;
    const GpuSensors& m_sensors;
    CurveGraph* m_load;
    CurveGraph* m_temperature;
    CurveGraph* m_power;
};

} // namespace

TimingPlot* createGpuPlot(const BackendInfo& backend, const GpuSensors& sensors)
{
    return new GpuPlot(backend, sensors);
}

} // namespace tidemark
