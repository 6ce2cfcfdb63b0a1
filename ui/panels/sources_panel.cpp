#include "ui/panels/sources_panel.h"

#include "ui/dialogs/source_commands.h"
#include "ui/models/display_text.h"
#include "ui/panels/with_advice.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTreeView>

namespace tidemark {
namespace {

/// A box that changes only by a pick from its open list. A key that would step through its items opens the list.
class PickOnlyBox final : public QComboBox {
protected:
    void keyPressEvent(QKeyEvent* event) override
    {
        const bool steps = event->key() >= Qt::Key_Home && event->key() <= Qt::Key_PageDown;
        if (steps || event->key() == Qt::Key_Space || event->key() == Qt::Key_F4) {
            showPopup();
        } else {
            event->ignore();
        }
    }
};

/// Marks the state of a source that is in trouble.
class TroubleDelegate final : public QStyledItemDelegate {
public:
    TroubleDelegate(const SourcesModel& sources, QWidget* list)
        : QStyledItemDelegate(list), m_sources(sources),
          m_sign(list->style()->standardIcon(QStyle::SP_MessageBoxWarning))
    {
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::initStyleOption(option, index);
        if (m_sources.health(index.row()).trouble() != SourceTrouble::None) {
            option->features |= QStyleOptionViewItem::HasDecoration;
            option->icon = m_sign;
            option->decorationSize = QSize(1, 1) * option->fontMetrics.height();
            option->font.setBold(true);
            option->palette.setColor(QPalette::Text, option->palette.color(errorRole));
        }
    }

private:
    const SourcesModel& m_sources;
    QIcon m_sign;
};

} // namespace

SourcesPanel::SourcesPanel(Monitor& monitor, SourceCommands& commands)
    : m_monitor(monitor), m_commands(commands),
      m_list(new WithAdvice<QTreeView>([] { return tr("Add a source, or drop files on the window."); })),
      m_column(new PickOnlyBox), m_columnRow(new QWidget), m_counters(new QLabel), m_details(new QPlainTextEdit),
      m_progress(new QProgressBar)
{
    m_list->setObjectName("sources");
    m_list->setAccessibleName(tr("Sources"));
    m_list->setModel(&monitor.sources());
    m_list->setItemDelegateForColumn(SourcesModel::State, new TroubleDelegate(monitor.sources(), m_list));
    m_list->setRootIsDecorated(false);
    m_list->setTextElideMode(Qt::ElideMiddle);
    QHeaderView* const header = m_list->header();
    header->setStretchLastSection(false);
    header->setSectionResizeMode(QHeaderView::ResizeToContents);
    header->setSectionResizeMode(SourcesModel::Title, QHeaderView::Stretch);

    auto* const buttons = new QHBoxLayout;
    addButton(*buttons, "add", tr("&Add…"), &SourcesPanel::add);
    m_edit = addButton(*buttons, "edit", tr("E&dit…"), &SourcesPanel::edit);
    m_pause = addButton(*buttons, "pause", tr("&Pause"), &SourcesPanel::togglePause);
    m_remove = addButton(*buttons, "remove", tr("&Remove"), &SourcesPanel::remove);

    m_column->setObjectName("column");
    m_column->setAccessibleName(tr("Column"));
    m_column->setToolTip(tr("The column that is read. Picking another restarts the source."));
    m_column->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_column->setMaxVisibleItems(20);
    auto* const column = new QHBoxLayout;
    column->addWidget(m_column, 1);
    addButton(*column, "allVariables", tr("All"), &SourcesPanel::readAllVariables)
        ->setToolTip(tr("Restart the source with all its variables. The window then switches between them at once."));
    auto* const label = new QLabel(tr("&Column"));
    label->setBuddy(m_column);
    column->insertWidget(0, label);
    column->setContentsMargins(0, 0, 0, 0);
    m_columnRow->setLayout(column);

    m_progress->setObjectName("loading");
    m_progress->setAccessibleName(tr("Progress of reading"));
    m_progress->setFormat(tr("Reading: %p%"));
    auto* const loading = new QHBoxLayout;
    loading->addWidget(m_progress, 1);
    m_cancel = addButton(*loading, "cancelLoad", tr("Cancel"), &SourcesPanel::cancelLoad);

    m_counters->setObjectName("counters");
    m_counters->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_details->setObjectName("details");
    m_details->setAccessibleName(tr("Details of the selected source"));
    m_details->setReadOnly(true);
    m_details->setFrameShape(QFrame::NoFrame);
    m_details->viewport()->setAutoFillBackground(false);

    auto* const layout = new QVBoxLayout(this);
    layout->setContentsMargins(6, 2, 4, 2);
    layout->setSpacing(4);
    m_list->setMinimumHeight(3 * fontMetrics().height());
    m_details->setMinimumHeight(fontMetrics().height());
    layout->addWidget(m_list, 1);
    layout->addLayout(buttons);
    layout->addWidget(m_columnRow);
    layout->addLayout(loading);
    layout->addWidget(m_counters);
    layout->addWidget(m_details, 1);

    connect(m_list, &QTreeView::doubleClicked, this, &SourcesPanel::edit);
    connect(m_list->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& current) {
                m_monitor.select(current.isValid() ? m_monitor.sources().source(current.row()).id : 0);
                refresh();
            });
    connect(&monitor.sources(), &SourcesModel::rowsInserted, this,
            [this](const QModelIndex&, int, int last) { m_list->setCurrentIndex(m_monitor.sources().index(last, 0)); });
    connect(m_column, &QComboBox::activated, this, &SourcesPanel::pickColumn);
    connect(&monitor, &Monitor::frame, this, &SourcesPanel::refresh);
    refresh();
}

QPushButton* SourcesPanel::addButton(QLayout& row, const QString& name, const QString& text,
                                     void (SourcesPanel::*action)())
{
    auto* const button = new QPushButton(text);
    button->setObjectName(name);
    button->setMinimumWidth(fontMetrics().horizontalAdvance(tr("Resume")) + 16);
    connect(button, &QPushButton::clicked, this, action);
    row.addWidget(button);
    return button;
}

void SourcesPanel::add()
{
    m_commands.askToAdd();
}

void SourcesPanel::edit()
{
    if (const SourceStatus* const source = m_monitor.selected()) {
        m_commands.askToEdit(source->id);
    }
}

void SourcesPanel::togglePause()
{
    if (const SourceStatus* const source = m_monitor.selected(); source != nullptr && source->ended()) {
        m_commands.restart(source->id);
    } else if (source != nullptr) {
        m_monitor.engine().setPaused(source->id, source->state != SourceStatus::State::Paused);
    }
}

void SourcesPanel::remove()
{
    if (const SourceStatus* const source = m_monitor.selected()) {
        m_commands.remove(source->id);
    }
}

void SourcesPanel::cancelLoad()
{
    if (const SourceStatus* const source = m_monitor.selected()) {
        m_monitor.engine().removeSource(source->id);
    }
}

void SourcesPanel::readAllVariables()
{
    if (const SourceStatus* const source = m_monitor.selected()) {
        SourceSpec spec = source->spec;
        spec.columns.values.clear();
        spec.columns.variables = {"all"};
        m_commands.edit(source->id, spec);
    }
}

void SourcesPanel::pickColumn(int item)
{
    const ColumnNames picked = {m_column->itemText(item).toStdString()};
    // The box shows the column that is being read, and the user may yet cancel.
    m_column->setCurrentIndex(m_column->findText(m_column->placeholderText()));
    if (const SourceStatus* const source = m_monitor.selected();
        source != nullptr && picked != source->info.layout.values) {
        SourceSpec spec = source->spec;
        spec.columns.values = picked;
        m_commands.edit(source->id, spec);
    }
}

void SourcesPanel::refresh()
{
    const SourceStatus* const source = m_monitor.selected();
    for (QPushButton* const button : {m_edit, m_pause, m_remove}) {
        button->setEnabled(source != nullptr);
    }
    QString details;
    if (source != nullptr) {
        const bool paused = source->state == SourceStatus::State::Paused;
        m_pause->setText(source->ended() ? tr("Re&start") : (paused ? tr("Re&sume") : tr("&Pause")));
        details = detailsText(*source, m_monitor.snapshot());
        if (m_monitor.isDemo(source->id)) {
            details += tr("\nThis demonstration makes way for the first source you add or drop here.");
        }
    }
    const bool loading = source != nullptr && !source->live && source->state == SourceStatus::State::Opening;
    m_progress->setValue(loading ? static_cast<int>(source->loaded * 100) : 0);
    m_progress->setVisible(loading);
    m_cancel->setVisible(loading);
    m_counters->setVisible(source != nullptr && source->live);
    m_counters->setText(source != nullptr ? countersText(*source) : QString());
    if (details != m_details->toPlainText()) {
        const int scrolled = m_details->verticalScrollBar()->value();
        m_details->setPlainText(details);
        m_details->verticalScrollBar()->setValue(scrolled);
    }
    refreshColumns(source != nullptr ? source->info.layout : Layout());
}

void SourcesPanel::refreshColumns(const Layout& layout)
{
    m_columnRow->setVisible(layout.variables.empty()); // The tool bar switches between variables.
    m_columnRow->setEnabled(!layout.columns.empty());
    if (layout.columns == m_layoutShown.columns && layout.values == m_layoutShown.values) {
        return;
    }
    m_layoutShown = layout;
    m_column->clear();
    m_column->setPlaceholderText(toQt(layout.values).join(", "));
    m_column->addItems(toQt(layout.columns));
    m_column->setCurrentIndex(m_column->findText(m_column->placeholderText()));
}

} // namespace tidemark
