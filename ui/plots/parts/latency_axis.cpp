#include "ui/plots/parts/latency_axis.h"

#include "ui/models/display_text.h"
#include "ui/plots/parts/plot_canvas.h"
#include "ui/plots/parts/plot_header.h"
#include "ui/plots/parts/theme.h"

namespace tidemark {
namespace {

class LatencyTicker final : public QCPAxisTickerLog {
protected:
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override
    {
        return latencyText(tick);
    }
};

} // namespace

void useLatencyAxis(QCPAxis& axis)
{
    axis.setScaleType(QCPAxis::stLogarithmic);
    axis.setTicker(QSharedPointer<LatencyTicker>::create());
}

Interval logRangeFor(const std::optional<Interval>& values)
{
    // Over a narrower range the ticker gives up powers of ten, and its labels collide.
    constexpr double narrowest = 50;
    const Interval wanted = values.value_or(Interval{10, 100});
    const double margin = std::max(std::sqrt(narrowest * wanted.lower / wanted.upper), 1.4);
    return {wanted.lower / margin, wanted.upper * margin};
}

DeadlineLine::DeadlineLine(PlotCanvas& canvas)
{
    canvas.addPainting("main", [this, &canvas](QCPPainter& painter) {
        if (m_deadline && canvas.yAxis->tickLabels() && canvas.yAxis->range().contains(microseconds())) {
            const double y = canvas.yAxis->coordToPixel(microseconds());
            painter.setPen(QPen(canvas.palette().color(errorRole), 1, Qt::DashLine));
            painter.drawLine(QLineF(canvas.axisRect()->left(), y, canvas.axisRect()->right(), y));
        }
    });
}

double DeadlineLine::microseconds() const
{
    return m_deadline ? toSeconds(m_deadline->limit) * 1e6 : NAN;
}

QStringList DeadlineLine::legendEntries() const
{
    if (!m_deadline) {
        return {};
    }
    return {legendEntry(
        QApplication::palette().color(errorRole),
        QObject::tr("deadline %1: %2 of %3 missed")
            .arg(latencyText(microseconds()), countText(m_deadline->misses), countText(m_deadline->updates)))};
}

} // namespace tidemark
