#include "ui/plots/parts/alert_marks.h"

#include "ui/models/alerts_model.h"
#include "ui/models/plot_data.h"
#include "ui/plots/parts/plot_canvas.h"
#include "ui/plots/parts/theme.h"

#include <QPointer>

namespace tidemark {
namespace {

/// The whole fleet has its groups' alerts too, and a lost source concerns every channel.
bool concerns(const Alert& alert, const ChannelName& channel)
{
    return alert.isAboutTidemark() ||
           (alert.variable == channel.variable && (channel.group.empty() || alert.group == channel.group));
}

void drawAlerts(QCPPainter& painter, const PlotCanvas& canvas, const AlertsModel& alerts, const ChannelName& channel)
{
    const QCPAxis& axis = *canvas.xAxis;
    const QColor colour = canvas.palette().color(errorRole);
    const QRect area = axis.axisRect()->rect();
    const double top = area.top();
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    double last = std::numeric_limits<double>::infinity();
    for (const Alert& alert : alerts.alerts()) {
        const double x = axis.coordToPixel(keyOf(alert.time()));
        if (x >= area.left() - 2 && x <= area.right() + 2 && last - x >= 1 && !alert.change &&
            concerns(alert, channel)) {
            painter.drawPolygon(QPolygonF({{x - 4, top - 7}, {x + 4, top - 7}, {x, top}}));
            last = x;
        }
    }
    const double x = alerts.chosen() ? axis.coordToPixel(keyOf(*alerts.chosen())) : -1;
    if (x >= area.left() - 2 && x <= area.right() + 2) {
        painter.setPen(QPen(colour, 1, Qt::DashLine));
        painter.drawLine(QLineF(x, top, x, area.bottom()));
    }
}

} // namespace

void addAlertMarks(PlotCanvas& canvas, const AlertsModel& alerts, std::function<ChannelName()> channel)
{
    QObject::connect(&alerts, &AlertsModel::changed, &canvas, [&canvas] { canvas.update(); });
    canvas.addPainting("axes", [&canvas, model = QPointer<const AlertsModel>(&alerts),
                                channel = std::move(channel)](QCPPainter& painter) {
        if (!model.isNull() && canvas.xAxis->tickLabels()) { // An empty plot has no times.
            drawAlerts(painter, canvas, *model, channel());
        }
    });
}

} // namespace tidemark
