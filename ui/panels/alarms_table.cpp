#include "ui/panels/alarms_table.h"

#include "ui/dialogs/alarm_dialog.h"
#include "ui/models/monitor.h"
#include "ui/panels/with_advice.h"

#include <QAction>
#include <QHeaderView>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QToolBar>
#include <QVBoxLayout>

namespace tidemark {
namespace {

using Change = AlarmChange::Kind;

/// Shows the alarms that need attention in bold.
class AlarmDelegate final : public QStyledItemDelegate {
public:
    AlarmDelegate(const AlarmsModel& alarms, QObject* parent) : QStyledItemDelegate(parent), m_alarms(alarms) {}

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::initStyleOption(option, index);
        option->font.setBold(m_alarms.at(index.row()).needsAttention());
    }

private:
    const AlarmsModel& m_alarms;
};

bool isOfAStation(const AlarmKey& key)
{
    return !key.subject.empty() && (key.byRule || key.cause != lostSourceCause);
}

bool suits(const Alarm& alarm, Change change)
{
    if (!alarm.key.byRule && alarm.key.cause == maintenanceCause) {
        return change == (alarm.isActive() ? Change::PutBack : Change::TakenOut);
    }
    return change == Change::Acknowledged || change == (alarm.mutedUntil ? Change::Unmuted : Change::Muted) ||
           (change == Change::TakenOut && isOfAStation(alarm.key));
}

std::vector<AlarmKey> selectedFor(Change change, const QTableView& table, const AlarmsModel& alarms)
{
    std::vector<AlarmKey> keys;
    for (const QModelIndex& row : table.selectionModel()->selectedRows()) {
        if (const Alarm& alarm = alarms.at(row.row()); suits(alarm, change)) {
            keys.push_back(alarm.key);
        }
    }
    return keys;
}

/// An action that `isRare` shows only while it can be used, so that the bar fits a narrow panel.
void addChange(QToolBar& bar, QTableView& table, Monitor& monitor, Change change, const QString& text, bool isRare)
{
    auto* const action = new QAction(text, &table);
    action->setObjectName(QString::fromUtf8(AlarmChange{change}.name()));
    QObject::connect(action, &QAction::triggered, &table, [&table, &monitor, change] {
        askToChangeAlarms(&table, monitor, selectedFor(change, table, monitor.alarms()), change);
    });
    const auto refresh = [action, &table, &monitor, change, isRare] {
        const bool canBeUsed = !selectedFor(change, table, monitor.alarms()).empty();
        action->setVisible(canBeUsed || !isRare);
        action->setEnabled(canBeUsed);
    };
    QObject::connect(table.selectionModel(), &QItemSelectionModel::selectionChanged, action, refresh);
    QObject::connect(&monitor.alarms(), &AlarmsModel::layoutChanged, action, refresh, Qt::QueuedConnection);
    refresh();
    bar.addAction(action);
    table.addAction(action);
}

} // namespace

QWidget* createAlarmsTable(Monitor& monitor)
{
    auto* const table = new WithAdvice<QTableView>(
        [] { return QObject::tr("No alarms. Each condition that raises an alert has a row here until it ends."); });
    table->setObjectName("alarms");
    table->setAccessibleName(QObject::tr("Alarms"));
    table->setModel(&monitor.alarms());
    table->setItemDelegate(new AlarmDelegate(monitor.alarms(), table));
    table->setSelectionBehavior(QAbstractItemView::SelectRows);
    table->setContextMenuPolicy(Qt::ActionsContextMenu);
    table->setShowGrid(false);
    table->setWordWrap(false);
    table->setTabKeyNavigation(false);
    table->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table->verticalHeader()->hide();
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 4);
    table->horizontalHeader()->setHighlightSections(false);
    table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
    const std::array widths = {13, 13, 12, 27, 70};
    for (int column = 0; const int characters : widths) {
        table->setColumnWidth(column++, (characters + 2) * table->fontMetrics().averageCharWidth());
    }
    QObject::connect(&monitor, &Monitor::frame, table, [table] { table->refreshAdvice(); });

    QObject::connect(table, &QTableView::activated, &monitor, [&monitor](const QModelIndex& index) {
        if (const AlarmKey key = monitor.alarms().at(index.row()).key; key.byRule || !isTidemarksOwn(key.cause)) {
            monitor.bringIntoView({key.variable, key.group}, key.subject);
        }
    });

    auto* const bar = new QToolBar;
    addChange(*bar, *table, monitor, Change::Acknowledged, QObject::tr("Acknowledge"), false);
    addChange(*bar, *table, monitor, Change::Muted, QObject::tr("Mute"), false);
    addChange(*bar, *table, monitor, Change::Unmuted, QObject::tr("Unmute"), true);
    addChange(*bar, *table, monitor, Change::TakenOut, QObject::tr("Take out"), false);
    addChange(*bar, *table, monitor, Change::PutBack, QObject::tr("Put back"), true);

    auto* const panel = new QWidget;
    auto* const layout = new QVBoxLayout(panel);
    layout->setContentsMargins(6, 2, 4, 2);
    layout->setSpacing(0);
    layout->addWidget(bar);
    layout->addWidget(table, 1);
    return panel;
}

} // namespace tidemark
