#include "ui/plots/plots.h"

#include "ui/models/display_text.h"
#include "ui/plots/parts/curve_graph.h"
#include "ui/plots/parts/station_marks.h"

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
    ForecastPlot() : LivePlot("forecastPlot", tr("Forecast")), m_marks(canvas())
    {
        useTimeAxis(TimeAxis::Data);
        setAccessibleDescription(
            tr("Each forecast of the fleet's median is drawn at the time that it was for, with its 90% interval. "
               "Persistence is the forecast that nothing changes."));
        addShape(m_past, QColor(0xfb, 0xe6, 0xd0));
        addShape(m_fan, QColor(0xf6, 0xc3, 0x8e));
        m_past[Upper]->setName(tr("90%"));
        m_past[Value]->setName(tr("forecast"));
        m_fan[Value]->setDashed();
        m_median = addCurve(QColor(0x08, 0x25, 0x4a), tr("median"));
        m_median->setStepped();
    }

    void display(const Snapshot& snapshot) override
    {
        const std::optional<ForecastStatus>& status = snapshot.prediction.forecast;
        setNote(status ? scoreText(*status) : QString());
        const PredictionPlots& plots = snapshot.predictionPlots;
        const bool any = status && !plots.median.buckets().empty();
        const QString message = status ? (any ? QString() : emptyText(snapshot))
                                       : tr("The forecast is off. Turn it on under Engine ▸ Prediction.");
        if (!changed(m_shown, {snapshot.revision, message})) {
            return;
        }
        m_median->setCurve(any ? curveOf(plots.median, 0, Follow::Envelope, true) : Curve());
        const double now = any ? keyOf(plots.median.buckets().back().last) : -HUGE_VAL;
        for (const auto& [channel, follow] :
             {std::pair(Value, Follow::Last), {Lower, Follow::Low}, {Upper, Follow::High}}) {
            m_past[channel]->setCurve(upTo(curveOf(plots.forecasts, channel, follow, true), now));
            m_fan[channel]->setCurve(any ? ahead(plots, channel) : Curve());
        }
        plot().yAxis->setLabel(valueLabel(snapshot));
        m_marks.update(snapshot);
        fitToDataTime(snapshot);
        redraw(message);
    }

private:
    using Shape = std::array<CurveGraph*, 3>;

    void addShape(Shape& shape, const QColor& fill)
    {
        shape[Lower] = addCurve(fill, tr("lower"));
        shape[Upper] = addCurve(fill, tr("upper"));
        shape[Upper]->fillDownTo(shape[Lower], fill);
        shape[Value] = addCurve(plotColour(1), tr("forecast"));
        for (CurveGraph* const graph : shape) {
            graph->setName({});
        }
    }

    /// The line from the present median to the latest forecast.
    static Curve ahead(const PredictionPlots& plots, Channel channel)
    {
        const double from = plots.median.sample(plots.median.buckets().size() - 1, 0).last;
        const double to = plots.forecasts.sample(plots.forecasts.buckets().size() - 1, channel).last;
        Curve curve;
        if (!std::isnan(to)) {
            curve.add(keyOf(plots.median.buckets().back().last), from);
            curve.add(keyOf(plots.forecasts.buckets().back().last), to);
        }
        return curve;
    }

    Shape m_past = {};
    Shape m_fan = {};
    CurveGraph* m_median = nullptr;
    StationMarks m_marks;
    std::optional<std::pair<std::uint64_t, QString>> m_shown;
};

} // namespace

LivePlot* createForecastPlot()
{
    return new ForecastPlot;
}

} // namespace tidemark
