#include "ui/panels/alerts_panel.h"

#include "ui/dialogs/question.h"
#include "ui/models/display_text.h"
#include "ui/models/monitor.h"
#include "ui/panels/alarms_table.h"
#include "ui/panels/with_advice.h"
#include "ui/plots/parts/plot_style.h"

#include <QLabel>
#include <QListView>
#include <QPushButton>
#include <QStyledItemDelegate>
#include <QTabWidget>
#include <QVBoxLayout>

namespace tidemark {
namespace {

QString stateOf(const Snapshot& snapshot, const StationRows& rows)
{
    const PredictionStatus& status = snapshot.prediction;
    if (status.settings.checks) {
        // With groups, a station's flags come from two channels, and only its row has both.
        const std::size_t flagged = snapshot.channels->groups.empty() ? status.flaggedNow : rows.flagged;
        return QObject::tr("%1 of %2 flagged").arg(countText(flagged), countText(snapshot.totals.stations, "station"));
    }
    return status.settings.rules.empty() ? QObject::tr("Off; see Engine ▸ Prediction")
                                         : countText(status.settings.rules.size(), "rule");
}

QString adviceOf(const PredictionSettings& settings)
{
    return settings.checks || !settings.rules.empty()
               ? QObject::tr("No alerts. When there is one, click it to see its time and station.")
               : QObject::tr("Turn on the checks, or write a rule, under Engine ▸ Prediction.");
}

void askToClear(AlertsModel& alerts, QWidget* parent)
{
    if (alerts.rowCount() > 0) {
        askFirst(parent, QObject::tr("Clear alerts"),
                 QObject::tr("Remove %1 from the list and the plots?").arg(countText(alerts.alerts().size(), "alert")),
                 {{QObject::tr("Clear"), [&alerts] { alerts.clear(); }}});
    }
}

/// Marks an alert about a selected station with a stripe in that station's colour.
class AlertDelegate final : public QStyledItemDelegate {
public:
    AlertDelegate(Monitor& monitor, QObject* parent) : QStyledItemDelegate(parent), m_monitor(monitor) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        constexpr int stripe = 4;
        QStyleOptionViewItem beside = option;
        beside.rect.adjust(stripe, 0, 0, 0);
        QStyledItemDelegate::paint(painter, beside, index);
        for (const Alert::Case& one : m_monitor.alerts().alerts()[index.row()].cases) {
            if (const std::optional<std::size_t> place = m_monitor.stations().placeOf(one.station)) {
                painter->fillRect(QRect(option.rect.topLeft(), QSize(stripe, option.rect.height())),
                                  themed(plotColour(*place)));
                return;
            }
        }
    }

private:
    Monitor& m_monitor;
};

QWidget* createAlertsLog(Monitor& monitor)
{
    auto* const list =
        new WithAdvice<QListView>([&monitor] { return adviceOf(monitor.snapshot().prediction.settings); });
    list->setObjectName("alerts");
    list->setAccessibleName(QObject::tr("Alerts"));
    list->setModel(&monitor.alerts());
    list->setItemDelegate(new AlertDelegate(monitor, list));
    QObject::connect(&monitor.stations(), &StationSelection::chosenChanged, list,
                     [list] { list->viewport()->update(); });
    QObject::connect(&monitor, &Monitor::frame, list, [list] { list->refreshAdvice(); });
    list->setUniformItemSizes(true);
    list->setAlternatingRowColors(true);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    const auto go = [&monitor](const QModelIndex& index) { monitor.goTo(monitor.alerts().alerts()[index.row()]); };
    QObject::connect(list, &QListView::clicked, &monitor, go);
    QObject::connect(list, &QListView::activated, &monitor, go);

    auto* const state = new QLabel;
    state->setObjectName("alertsState");
    state->setToolTip(QObject::tr("Stations that have a flag up now. Sort the table by Flags to see them."));
    QObject::connect(&monitor, &Monitor::frame, state, [state, &monitor](const Snapshot& snapshot) {
        state->setText(stateOf(snapshot, *monitor.table().rows()));
    });
    auto* const clear = new QPushButton(QObject::tr("Clear"));
    clear->setObjectName("clearAlerts");
    QObject::connect(clear, &QPushButton::clicked, list, [&monitor, list] { askToClear(monitor.alerts(), list); });

    auto* const top = new QHBoxLayout;
    top->addWidget(state, 1);
    top->addWidget(clear);
    auto* const panel = new QWidget;
    auto* const layout = new QVBoxLayout(panel);
    layout->setContentsMargins(6, 2, 4, 2);
    layout->setSpacing(4);
    layout->addLayout(top);
    layout->addWidget(list, 1);
    return panel;
}

} // namespace

QWidget* createAlertsPanel(Monitor& monitor)
{
    auto* const tabs = new QTabWidget;
    tabs->setObjectName("alertsTabs");
    tabs->setDocumentMode(true);
    tabs->addTab(createAlertsLog(monitor), QObject::tr("Log"));
    const int alarms = tabs->addTab(createAlarmsTable(monitor), QObject::tr("Alarms"));
    QObject::connect(&monitor.alarms(), &AlarmsModel::layoutChanged, tabs, [tabs, alarms, &monitor] {
        const std::size_t count = monitor.alarms().counts().needingAttention;
        tabs->setTabText(alarms, count == 0 ? QObject::tr("Alarms") : QObject::tr("Alarms (%1)").arg(countText(count)));
    });
    return tabs;
}

} // namespace tidemark
