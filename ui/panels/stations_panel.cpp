#include "stations_panel.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QSortFilterProxyModel>
#include <QTableView>

namespace tidemark {
namespace {

/// While it has the focus, Space ticks a station and does not pause the replay.
class StationList final : public QTableView {
protected:
    bool event(QEvent* event) override
    {
        if (event->type() == QEvent::ShortcutOverride && static_cast<QKeyEvent*>(event)->key() == Qt::Key_Space) {
            event->accept();
            return true;
        }
        return QTableView::event(event);
    }
};

} // namespace

StationsPanel::StationsPanel(StationsModel& stations)
{
    auto* const matching = new QSortFilterProxyModel(this);
    matching->setSourceModel(&stations);
    matching->setFilterCaseSensitivity(Qt::CaseInsensitive);
    matching->setDynamicSortFilter(false); // Names never change, and a tick must not filter them all again.

    auto* const search = new QLineEdit;
    search->setObjectName("search");
    search->setPlaceholderText(tr("Find a station"));
    search->setClearButtonEnabled(true);
    connect(search, &QLineEdit::textChanged, matching, &QSortFilterProxyModel::setFilterFixedString);

    auto* const none = new QPushButton(tr("&Untick all"));
    none->setObjectName("untick");
    connect(none, &QPushButton::clicked, &stations, &StationsModel::chooseNone);

    // Unlike a list view, a table does not lay out every row when some are added.
    auto* const list = new StationList;
    list->setObjectName("stations");
    list->setAccessibleName(tr("Stations"));
    list->setToolTip(tr("Tick up to %1 stations to plot their streams.").arg(StationsModel::mostChosen));
    list->setModel(matching);
    list->setShowGrid(false);
    list->setWordWrap(false);
    list->setTabKeyNavigation(false);
    list->setSelectionMode(QAbstractItemView::SingleSelection);
    list->horizontalHeader()->hide();
    list->horizontalHeader()->setStretchLastSection(true);
    list->verticalHeader()->hide();
    list->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);

    auto* const top = new QHBoxLayout;
    top->addWidget(search);
    top->addWidget(none);
    auto* const layout = new QVBoxLayout(this);
    layout->addLayout(top);
    layout->addWidget(list);
}

} // namespace tidemark
