#include "alerts_panel.h"

#include "display_text.h"
#include "monitor.h"

#include <QLabel>
#include <QListView>
#include <QPushButton>
#include <QVBoxLayout>

namespace tidemark {
namespace {

QString stateOf(const Snapshot& snapshot)
{
    const PredictionStatus& status = snapshot.prediction;
    if (status.settings.checks) {
        return QObject::tr("%1 of %2 flagged")
            .arg(countText(status.flagged), countText(snapshot.totals.stations, "station"));
    }
    return status.settings.rules.empty() ? QObject::tr("Off; see Engine > Prediction")
                                         : countText(status.settings.rules.size(), "rule");
}

} // namespace

QWidget* createAlertsPanel(Monitor& monitor)
{
    auto* const list = new QListView;
    list->setObjectName("alerts");
    list->setAccessibleName(QObject::tr("Alerts"));
    list->setModel(&monitor.alerts());
    list->setUniformItemSizes(true);
    list->setAlternatingRowColors(true);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    const auto go = [&monitor](const QModelIndex& index) { monitor.goTo(monitor.alerts().alerts()[index.row()]); };
    QObject::connect(list, &QListView::clicked, &monitor, go);
    QObject::connect(list, &QListView::activated, &monitor, go);

    auto* const state = new QLabel;
    state->setObjectName("alertsState");
    QObject::connect(&monitor, &Monitor::frame, state,
                     [state](const Snapshot& snapshot) { state->setText(stateOf(snapshot)); });
    auto* const clear = new QPushButton(QObject::tr("Clear"));
    QObject::connect(clear, &QPushButton::clicked, &monitor.alerts(), &AlertsModel::clear);

    auto* const top = new QHBoxLayout;
    top->addWidget(state, 1);
    top->addWidget(clear);
    auto* const panel = new QWidget;
    auto* const layout = new QVBoxLayout(panel);
    layout->setContentsMargins(6, 2, 6, 6);
    layout->addLayout(top);
    layout->addWidget(list, 1);
    return panel;
}

} // namespace tidemark
