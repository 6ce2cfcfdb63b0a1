#include "ui/plots/parts/alert_marks.h"

#include "ui/models/alerts_model.h"
#include "ui/models/plot_data.h"
#include "ui/plots/parts/theme.h"

#include <qcustomplot.h>

#include <QPointer>

namespace tidemark {
namespace {

class AlertMarks final : public QCPLayerable {
public:
    AlertMarks(QCustomPlot& plot, const AlertsModel& alerts) : QCPLayerable(&plot, "axes"), m_alerts(&alerts)
    {
        connect(&alerts, &AlertsModel::changed, this, [&plot] { plot.update(); });
    }

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(true); }

    void draw(QCPPainter* painter) override
    {
        const QCPAxis& axis = *parentPlot()->xAxis;
        if (m_alerts.isNull() || !axis.tickLabels()) { // An empty plot has no times.
            return;
        }
        const QColor colour = parentPlot()->palette().color(errorRole);
        const QRect area = axis.axisRect()->rect();
        const double top = area.top();
        painter->setPen(Qt::NoPen);
        painter->setBrush(colour);
        double last = std::numeric_limits<double>::infinity();
        for (const Alert& alert : m_alerts->alerts()) {
            const double x = axis.coordToPixel(keyOf(alert.time()));
            if (x >= area.left() - 2 && x <= area.right() + 2 && last - x >= 1) {
                painter->drawPolygon(QPolygonF({{x - 4, top - 7}, {x + 4, top - 7}, {x, top}}));
                last = x;
            }
        }
        const double x = m_alerts->chosen() ? axis.coordToPixel(keyOf(*m_alerts->chosen())) : -1;
        if (x >= area.left() - 2 && x <= area.right() + 2) {
            painter->setPen(QPen(colour, 1, Qt::DashLine));
            painter->drawLine(QLineF(x, top, x, area.bottom()));
        }
    }

private:
    QPointer<const AlertsModel> m_alerts;
};

} // namespace

void addAlertMarks(QCustomPlot& plot, const AlertsModel& alerts)
{
    new AlertMarks(plot, alerts); // The plot is its parent.
}

} // namespace tidemark
