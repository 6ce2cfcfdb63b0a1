#include "ui/panels/stations_panel.h"

#include "ui/dialogs/file_dialogs.h"
#include "ui/panels/with_advice.h"
#include "ui/plots/parts/plot_style.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QStyledItemDelegate>
#include <QTableView>

namespace tidemark {
namespace {

/// Tints a selected station's row in its colour, and makes flags and a stale station's age stand out.
class StationDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const QVariant place = index.data(StationTable::placeRole);
        QColor colour = place.isValid() ? themed(plotColour(place.toUInt())) : QColor(Qt::transparent);
        if (index.column() == 0) {
            painter->fillRect(QRect(option.rect.right() - 7, option.rect.center().y() - 3, 8, 8), colour);
        }
        colour.setAlpha(place.isValid() ? 36 : 0);
        painter->fillRect(option.rect, colour);
        if (index.column() == 0) {
            QStyleOptionViewItem narrower = option;
            narrower.rect.adjust(0, 0, place.isValid() ? -8 : 0, 0);
            narrower.textElideMode = Qt::ElideMiddle;
            // The style outlines the check box in a darker shade of the window colour.
            if (currentTheme() == Theme::Dark) {
                narrower.palette.setColor(QPalette::Window, option.palette.color(quietRole));
            }
            QStyledItemDelegate::paint(painter, narrower, index);
            return;
        }
        // Drawing through the style takes ten times as long, and the figures change several times a second.
        const QRect area = option.rect.adjusted(4, 0, -3, 0);
        const bool isFlags = index.column() == static_cast<int>(StationColumn::Flags);
        const bool isText = index.column() >= static_cast<int>(StationColumn::Flags);
        const bool isOld =
            index.column() == static_cast<int>(StationColumn::Age) && index.data(StationTable::staleRole).toBool();
        painter->setPen(option.palette.color(isFlags ? errorRole : (isOld ? attentionRole : QPalette::Text)));
        const QString text = index.data().toString();
        // A truncated number would be misread, so its font is made smaller instead.
        QFont font = option.font;
        if (const int width = option.fontMetrics.horizontalAdvance(text); !isText && width > area.width()) {
            font.setPointSizeF(font.pointSizeF() * std::max(0.95 * area.width() / width, 0.6));
        }
        painter->setFont(font);
        painter->drawText(
            area, index.data(Qt::TextAlignmentRole).toInt(),
            painter->fontMetrics().elidedText(text, isText ? Qt::ElideRight : Qt::ElideMiddle, area.width()));
    }

protected:
    /// The list handles clicks and keys itself.
    bool editorEvent(QEvent* /*event*/, QAbstractItemModel* /*model*/, const QStyleOptionViewItem& /*option*/,
                     const QModelIndex& /*index*/) override
    {
        return false;
    }
};

/// The selection is kept in StationSelection and not in the view, so that it stays with the stations when the rows are
/// sorted again.
class StationList final : public WithAdvice<QTableView> {
public:
    StationList(StationSelection& stations, const StationTable& table, std::function<QString()> advice)
        : WithAdvice(std::move(advice)), m_stations(stations), m_table(table)
    {
    }

protected:
    /// While the list has the focus, Space ticks a station and does not pause the replay.
    bool event(QEvent* event) override
    {
        if (event->type() == QEvent::ShortcutOverride && static_cast<QKeyEvent*>(event)->key() == Qt::Key_Space) {
            event->accept();
            return true;
        }
        return WithAdvice::event(event);
    }

    void keyPressEvent(QKeyEvent* event) override
    {
        const int key = event->key();
        if (key == Qt::Key_Space || key == Qt::Key_Return || key == Qt::Key_Enter) {
            choose(currentIndex(), key == Qt::Key_Space);
        } else {
            WithAdvice::keyPressEvent(event);
        }
    }

    void mousePressEvent(QMouseEvent* event) override
    {
        WithAdvice::mousePressEvent(event);
        const QModelIndex index = indexAt(event->pos());
        const int tickWidth = style()->pixelMetric(QStyle::PM_IndicatorWidth) + 8;
        if (event->button() == Qt::LeftButton) {
            choose(index, event->modifiers() != Qt::NoModifier ||
                              (index.column() == 0 && event->pos().x() < visualRect(index).left() + tickWidth));
        }
    }

    /// Turned off, since Qt would compare every name in turn. The search field does this job.
    void keyboardSearch(const QString& /*text*/) override {}

private:
    void choose(const QModelIndex& index, bool toggle)
    {
        if (index.isValid()) {
            const std::string name = m_table.nameAt(index.row()).toStdString();
            toggle ? m_stations.setChosen(name, !m_stations.placeOf(name)) : m_stations.chooseOnly({name});
        }
    }

    StationSelection& m_stations;
    const StationTable& m_table;
};

} // namespace

StationsPanel::StationsPanel(StationSelection& stations, StationTable& table)
    : m_stations(stations), m_table(table), m_search(new QLineEdit), m_list(new StationList(stations, m_table, [this] {
          return m_table.rows()->stations == 0 ? tr("Stations appear here with their first updates.")
                                               : tr("No station's name has that in it. Clear the search to see all.");
      }))
{
    m_search->setObjectName("search");
    m_search->setAccessibleName(tr("Find a station"));
    m_search->setPlaceholderText(tr("Find a station (Ctrl+F)"));
    m_search->setClearButtonEnabled(true);
    connect(m_search, &QLineEdit::textChanged, &m_table, &StationTable::search);
    connect(m_search, &QLineEdit::returnPressed, this, [this] {
        m_list->setCurrentIndex(m_table.index(0, 0));
        m_list->setFocus();
    });

    auto* const none = new QPushButton(tr("&Untick all"));
    none->setObjectName("untick");
    none->setToolTip(tr("Up to %1 stations can be selected.").arg(StationSelection::mostChosen));
    connect(none, &QPushButton::clicked, &stations, [&stations] { stations.chooseOnly({}); });
    setUpList();
    addMenu();

    auto* const top = new QHBoxLayout;
    top->addWidget(m_search);
    top->addWidget(none);
    auto* const layout = new QVBoxLayout(this);
    layout->setContentsMargins(6, 2, 4, 2);
    layout->setSpacing(4);
    layout->addLayout(top);
    layout->addLayout(createRestrictionRow());
    layout->addWidget(m_list);
}

QLayout* StationsPanel::createRestrictionRow()
{
    auto* const text = new QLabel;
    text->setObjectName("restriction");
    text->setTextFormat(Qt::PlainText);
    text->setWordWrap(true);
    text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    text->setForegroundRole(attentionRole);
    text->hide();
    auto* const clear = new QPushButton(tr("Clear search"));
    clear->setObjectName("clearSearch");
    clear->hide();
    connect(clear, &QPushButton::clicked, m_search, &QLineEdit::clear);
    connect(&m_table, &StationTable::restrictionChanged, this, [this, text, clear] {
        text->setText(m_table.restrictionText());
        text->setVisible(!text->text().isEmpty());
        clear->setVisible(!m_search->text().trimmed().isEmpty());
    });
    auto* const row = new QHBoxLayout;
    row->addWidget(text, 1);
    row->addWidget(clear, 0, Qt::AlignTop);
    return row;
}

void StationsPanel::startSearch()
{
    m_search->setFocus();
    m_search->selectAll();
}

void StationsPanel::setUpList()
{
    m_list->setObjectName("stations");
    m_list->setAccessibleName(tr("Stations"));
    m_list->setModel(&m_table);
    m_list->setItemDelegate(new StationDelegate(m_list));
    m_list->setShowGrid(false);
    m_list->setWordWrap(false);
    m_list->setTabKeyNavigation(false);
    m_list->setSelectionMode(QAbstractItemView::NoSelection);
    m_list->verticalHeader()->hide();
    m_list->verticalHeader()->setMinimumSectionSize(0);
    m_list->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 5);

    QHeaderView* const header = m_list->horizontalHeader();
    header->setHighlightSections(false);
    header->setMinimumSectionSize(20);
    header->setResizeContentsPrecision(0); // Only the rows in view are measured.
    header->setStretchLastSection(true);
    header->setSortIndicator(-1, Qt::AscendingOrder);
    header->setSortIndicatorClearable(true);
    m_list->setSortingEnabled(true);
    for (int column = 0; const char* const widest : {"_____california-00", "0.0 min", "00/min", "0,000", "-000.00",
                                                     "Pctl", "silent", "Cape Hatteras", "california"}) {
        header->resizeSection(column++, fontMetrics().horizontalAdvance(widest) + 8);
    }
    arrangeColumns();
    connect(&m_table, &StationTable::rowsChanged, this, &StationsPanel::arrangeColumns);
    connect(header, &QHeaderView::sortIndicatorChanged, header, [header](int column) {
        if (column >= 0) { // The arrow needs room beside the heading.
            header->resizeSection(column, std::max(header->sectionSize(column), header->sectionSizeHint(column)));
        }
    });
    connect(m_list->model(), &QAbstractItemModel::dataChanged, this, &StationsPanel::makeRoomForMedians);
    connect(m_list->model(), &QAbstractItemModel::rowsInserted, this, &StationsPanel::makeRoomForMedians);
    connect(&m_stations, &StationSelection::chosenChanged, this, &StationsPanel::revealLastChosen);
}

/// The names and the groups show only if there are any. The table is then wider than its panel, so the figures that
/// matter most come first.
void StationsPanel::arrangeColumns()
{
    using enum StationColumn;
    QHeaderView& header = *m_list->horizontalHeader();
    const StationRows& rows = *m_table.rows();
    const auto isHidden = [&](StationColumn column) { return header.isSectionHidden(static_cast<int>(column)); };
    if (std::exchange(m_hasArrangedColumns, true) && isHidden(FullName) == rows.fullNames.empty() &&
        isHidden(Group) == rows.groups.empty()) {
        return;
    }
    header.setSectionHidden(static_cast<int>(FullName), rows.fullNames.empty());
    header.setSectionHidden(static_cast<int>(Group), rows.groups.empty());
    const bool isPlain = isHidden(FullName) && isHidden(Group);
    const std::array order = isPlain
                                 ? std::array{Name, FullName, Group, Age, Rate, Readings, Median, Percentile, Flags}
                                 : std::array{Name, FullName, Group, Median, Flags, Age, Percentile, Rate, Readings};
    for (int place = 0; place < stationColumns; ++place) {
        header.moveSection(header.visualIndex(static_cast<int>(order.at(place))), place);
    }
    if (!isPlain) {
        header.resizeSection(static_cast<int>(Flags), fontMetrics().horizontalAdvance(tr("missing")) + 12);
    }
}

/// The column grows only for a longer median than any before, so the user can still narrow it. It takes the room that
/// the names do not need.
void StationsPanel::makeRoomForMedians()
{
    const auto neededBy = [this](int column) {
        constexpr int padding = 8;
        return static_cast<const QAbstractItemView*>(m_list)->sizeHintForColumn(column) + padding;
    };
    constexpr int medians = static_cast<int>(StationColumn::Median);
    constexpr int names = static_cast<int>(StationColumn::Name);
    const int needed = neededBy(medians);
    if (needed <= m_widestMedian) {
        return;
    }
    m_widestMedian = needed;
    if (const int growth = needed - m_list->columnWidth(medians); growth > 0) {
        const int spare = std::clamp(m_list->columnWidth(names) - neededBy(names), 0, growth);
        m_list->setColumnWidth(names, m_list->columnWidth(names) - spare);
        m_list->setColumnWidth(medians, needed);
    }
}

void StationsPanel::addMenu()
{
    m_list->setContextMenuPolicy(Qt::ActionsContextMenu);
    const auto pointAt = [this](const QModelIndex& index) {
        m_pointedAt = index.isValid() ? m_table.nameAt(index.row()) : QString();
    };
    connect(m_list, &QTableView::pressed, this, pointAt);
    connect(m_list->selectionModel(), &QItemSelectionModel::currentChanged, this, pointAt);
    const auto addForStation = [this](const QString& text, const char* name, auto signal) {
        const auto ask = [this, signal] {
            if (!m_pointedAt.isEmpty()) {
                emit(this->*signal)(m_pointedAt);
            }
        };
        m_list->addAction(text, this, ask)->setObjectName(name);
    };
    addForStation(tr("&Move to group…"), "moveStation", &StationsPanel::askedToMove);
    addForStation(tr("&Take out of service…"), "takeStationOut", &StationsPanel::askedToTakeOut);
    m_list->addAction(tr("&Copy as CSV"), this, [this] { QApplication::clipboard()->setText(m_table.csv()); });
    m_list->addAction(tr("&Export CSV…"), this, [this] {
        askWhereToSave(window(), tr("Export stations"), "stations", "csv",
                       [this](const QString& path) { saveFile(path, m_table.csv()); });
    });
}

/// Scrolls to a station that was selected elsewhere: on the map, or through an alert.
void StationsPanel::revealLastChosen()
{
    if (!m_list->hasFocus() && m_stations.userChoice() && !m_stations.chosen().empty()) {
        m_list->scrollTo(m_table.index(m_table.rowOf(QString::fromStdString(m_stations.chosen().back())), 0));
    }
}

} // namespace tidemark
