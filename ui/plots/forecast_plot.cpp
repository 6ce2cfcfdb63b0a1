#include "plots.h"

#include "display_text.h"

#include <qcustomplot.h>

namespace tidemark {
namespace {

enum Channel : std::size_t { Value, Lower, Upper };

Curve upTo(Curve curve, double key)
{
    const qsizetype size = std::ranges::upper_bound(curve.keys, key) - curve.keys.begin();
    curve.keys.resize(size);
    curve.values.resize(size);
    return curve;
}

QString scoreText(const ForecastStatus& status)
{
    return (status.horizon ? QString::fromStdString(formatDuration(*status.horizon)) + QObject::tr(" ahead: ") : "") +
           QString::fromStdString(status.describe());
}

class ForecastPlot final : public LivePlot {
public:
    ForecastPlot() : LivePlot("forecastPlot", tr("Forecast"))
    {
        useDataTimeAxis();
        setToolTip(
            tr("Each forecast of the fleet's median is drawn at the time that it was for, with its 90% interval. "
               "Persistence is the forecast that nothing changes."));
        addShape(m_past, QColor(0xfb, 0xe6, 0xd0), tr("90%"), tr("forecast"));
        addShape(m_fan, QColor(0xf6, 0xc3, 0x8e), {}, {});
        m_fan[Value]->setPen(QPen(m_fan[Value]->pen().color(), 1, Qt::DashLine));
        m_median = addGraph(QColor(0x08, 0x25, 0x4a), tr("median"));
        m_median->setLineStyle(QCPGraph::lsStepLeft);
        hide();
    }

    void display(const Snapshot& snapshot) override
    {
        const std::optional<ForecastStatus>& status = snapshot.prediction.forecast;
        setVisible(status.has_value());
        if (!status) {
            return;
        }
        setNote(scoreText(*status));
        const PredictionPlots& plots = snapshot.predictionPlots;
        const bool any = !plots.median.buckets().empty();
        if (any && std::exchange(m_revision, snapshot.revision) == snapshot.revision) {
            return;
        }
        setCurve(m_median, curveOf(plots.median, 0, Follow::Envelope));
        const double now = any ? keyOf(plots.median.buckets().back().last) : 0;
        for (const auto& [channel, follow] :
             {std::pair(Value, Follow::Last), {Lower, Follow::Low}, {Upper, Follow::High}}) {
            setCurve(m_past[channel], upTo(curveOf(plots.forecasts, channel, follow), now));
            setCurve(m_fan[channel], any ? ahead(plots, channel) : Curve());
        }
        plot().yAxis->setLabel(valueLabel(snapshot));
        fitToDataTime();
        redraw();
    }

private:
    using Shape = std::array<QCPGraph*, 3>;

    void addShape(Shape& shape, const QColor& fill, const QString& bandName, const QString& lineName)
    {
        shape[Lower] = addGraph(fill);
        shape[Upper] = addGraph(fill, bandName);
        shape[Upper]->setBrush(fill);
        shape[Upper]->setChannelFillGraph(shape[Lower]);
        shape[Value] = addGraph(QColor(0xd5, 0x5e, 0x00), lineName);
    }

    /// From the present median to the latest forecast.
    static Curve ahead(const PredictionPlots& plots, Channel channel)
    {
        const float from = plots.median.sample(plots.median.buckets().size() - 1, 0).last;
        const float to = plots.forecasts.sample(plots.forecasts.buckets().size() - 1, channel).last;
        Curve curve;
        if (!std::isnan(to)) {
            curve.add(keyOf(plots.median.buckets().back().last), from);
            curve.add(keyOf(plots.forecasts.buckets().back().last), to);
        }
        return curve;
    }

    Shape m_past = {};
    Shape m_fan = {};
    QCPGraph* m_median = nullptr;
    std::uint64_t m_revision = 0;
};

} // namespace

LivePlot* createForecastPlot()
{
    return new ForecastPlot;
}

} // namespace tidemark
