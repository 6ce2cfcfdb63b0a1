#include "ui/dashboard.h"

#include "ui/dialogs/alarm_dialog.h"
#include "ui/dialogs/group_dialogs.h"
#include "ui/models/display_text.h"
#include "ui/panels/alerts_panel.h"
#include "ui/panels/panel_dock.h"
#include "ui/panels/plot_menu.h"
#include "ui/panels/side_by_side_panel.h"
#include "ui/panels/sources_panel.h"
#include "ui/panels/stations_panel.h"
#include "ui/plots/parts/outline_tool.h"
#include "ui/plots/plots.h"

#include <QApplication>
#include <QLayout>
#include <QMenu>
#include <QTabBar>

namespace tidemark {

Dashboard::Dashboard(Monitor& monitor, SourceCommands& commands)
    : m_monitor(monitor), m_sources(new SourcesPanel(monitor, commands)),
      m_stations(new StationsPanel(monitor.stations(), monitor.table())), m_latency(createLatencyPlot()),
      m_outlines(new OutlineTool(monitor.groups(), this))
{
    setWindowFlags(Qt::Widget);
    setDockOptions(AllowNestedDocks | AllowTabbedDocks);
    setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    setDocumentMode(true);
    m_titleTimer.setSingleShot(true);
    connect(&m_titleTimer, &QTimer::timeout, this, &Dashboard::updateTitleBars);
    connect(&monitor, &Monitor::frame, this, &Dashboard::followPrediction);
    addPanels();
    connectGroups();
    connect(m_stations, &StationsPanel::askedToTakeOut, this, [this](const QString& station) {
        askToChangeAlarms(window(), m_monitor, {{"", station.toStdString()}}, AlarmChange::Kind::TakenOut);
    });

    const auto first = [this](std::size_t column, std::size_t row) { return m_grid[column][row].front(); };
    addDockWidget(Qt::LeftDockWidgetArea, first(0, 0));
    splitDockWidget(first(0, 0), first(1, 0), Qt::Horizontal);
    for (std::size_t row = 1; row < rows; ++row) {
        splitDockWidget(first(0, row - 1), first(0, row), Qt::Vertical);
        splitDockWidget(first(1, row - 1), first(1, row), Qt::Vertical);
    }
    for (std::size_t row = 0; row < rows; ++row) {
        splitDockWidget(first(1, row), first(2, row), Qt::Horizontal);
    }
    for (const auto& column : m_grid) {
        for (const QList<PanelDock*>& tabs : column) {
            for (qsizetype i = 1; i < tabs.size(); ++i) {
                tabifyDockWidget(tabs[i - 1], tabs[i]);
            }
            tabs.front()->raise();
        }
    }
    m_defaultLayout = saveState();
    updateTitleBars();
}

void Dashboard::addPanels()
{
    const BackendInfo& backend = m_monitor.snapshot().backend.info;
    addPanel(0, 0, "sources", tr("Sources"), m_sources);
    addPanel(0, 1, "stations", tr("Stations"), m_stations);
    addPanel(0, 2, "alerts", tr("Alerts"), createAlertsPanel(m_monitor));
    addPlot(1, 0, createFleetPlot(m_monitor.engine().settings().quantiles));
    addPlot(1, 0, createForecastPlot());
    addPlot(1, 0, createPredictorPlot());
    addPanel(1, 0, "sideBySide", tr("Side by side"), new SideBySidePanel(m_monitor));
    addPlot(2, 0, createDistributionPlot());
    addPlot(2, 0, createWaterfallPlot());
    addPlot(1, 1, createStreamsPlot());
    addPlot(1, 1, createVectorWaterfallPlot());
    addPlot(2, 1, createMapPlot(m_monitor.table(), m_monitor.stations(), *m_outlines));
    addPlot(2, 1, createVectorPlot());
    addPlot(1, 2, m_latency);
    addPlot(1, 2, createPercentilesPlot());
    addPlot(1, 2, createStagesPlot());
    addPlot(1, 2, createBatchesPlot());
    addPlot(2, 2, createMemoryPlot(backend, m_monitor.sensors()));
    addPlot(2, 2, createGpuPlot(backend, m_monitor.sensors()));
}

void Dashboard::connectGroups()
{
    connect(m_stations, &StationsPanel::askedToMove, this,
            [this](const QString& station) { askToMoveStation(m_monitor, station, window()); });
    connect(m_outlines, &OutlineTool::drawn, this,
            [this](const Outline& outline) { askToNameOutline(m_monitor, outline, window()); });
    connect(m_outlines, &OutlineTool::drawingChanged, this, [this](bool drawing) {
        if (drawing) { // The outline takes in stations of any group, so all must be in sight.
            m_monitor.channels().want({m_monitor.snapshot().channel.variable});
        }
    });
}

void Dashboard::addPanel(std::size_t column, std::size_t row, const QString& name, const QString& title, QWidget* panel)
{
    auto* const dock = new PanelDock(name, title, panel, this);
    dock->setAccessibleDescription(panel->accessibleDescription());
    m_docks << dock;
    m_grid[column][row] << dock;
    const auto due = [this] { m_titleTimer.start(); };
    connect(dock, &QDockWidget::visibilityChanged, this, due);
    connect(dock, &QDockWidget::topLevelChanged, this, due);
    connect(dock, &QDockWidget::dockLocationChanged, this, due);
}

void Dashboard::addPlot(std::size_t column, std::size_t row, LivePlot* plot)
{
    addPanel(column, row, plot->objectName().remove("Plot"), plot->accessibleName(), plot);
    showFrom(m_monitor, *plot);
    PanelDock* const dock = m_docks.back();
    connect(plot, &LivePlot::retitled, dock, [this, plot, dock] {
        dock->setWindowTitle(plot->accessibleName());
        dock->setAccessibleName(plot->accessibleName());
        dock->setAccessibleDescription(plot->accessibleDescription());
        m_titleTimer.start();
    });
    plot->addAction(tr("E&nlarge, or go back"), this, [this, dock] { enlarge(dock); })->setObjectName("enlarge");
    plot->addAction(tr("Cl&ose panel"), dock, &QWidget::close);
}

PanelDock* Dashboard::dockNamed(const QString& name) const
{
    const auto found = std::ranges::find(m_docks, name, &PanelDock::name);
    return found == m_docks.end() ? nullptr : *found;
}

void Dashboard::findStation()
{
    dockNamed("stations")->bringToFront();
    layout()->activate();
    m_stations->startSearch();
}

void Dashboard::showSideBySide()
{
    dockNamed("sideBySide")->bringToFront();
    dockNamed("sideBySide")->setFocus();
}

void Dashboard::drawGroup()
{
    dockNamed("map")->bringToFront();
    m_outlines->setDrawing(!m_monitor.table().rows()->sites.empty());
}

void Dashboard::listPanels(QMenu& menu)
{
    for (PanelDock* const dock : std::as_const(m_docks)) {
        menu.addAction(dock->toggleViewAction());
    }
}

void Dashboard::showEvent(QShowEvent* /*event*/)
{
    if (std::exchange(m_needsDefaultSizes, false)) {
        setDefaultSizes();
    }
}

void Dashboard::resetLayout()
{
    m_beforeEnlarging.reset();
    restoreState(m_defaultLayout);
    for (PanelDock* const dock : std::as_const(m_docks)) {
        dock->show();
    }
    for (const auto& column : m_grid) {
        for (const QList<PanelDock*>& tabs : column) {
            tabs.front()->raise();
        }
    }
    setDefaultSizes();
    dockNamed("fleet")->setFocus();
}

void Dashboard::setDefaultSizes()
{
    const int side = std::min(fontMetrics().horizontalAdvance('0') * 54, width() / 3);
    // Qt loses panels if it is asked to resize one that is closed.
    const auto give = [this](std::size_t column, std::size_t row, int pixels, Qt::Orientation way) {
        const QList<PanelDock*>& tabs = m_grid[column][row];
        if (const auto open = std::ranges::find_if_not(tabs, &QWidget::isHidden); open != tabs.end()) {
            resizeDocks({*open}, {pixels}, way);
        }
    };
    constexpr std::array<std::array<int, rows>, columns> heightPercents = {{{30, 47, 23}, {34, 35, 31}, {34, 35, 31}}};
    const std::array<int, columns> widths = {side, (width() - side) * 55 / 100, (width() - side) * 45 / 100};
    for (std::size_t column = 0; column < columns; ++column) {
        for (std::size_t row = 0; row < rows; ++row) {
            give(column, row, widths[column], Qt::Horizontal);
            give(column, row, height() * heightPercents[column][row] / 100, Qt::Vertical);
        }
    }
}

void Dashboard::updateTitleBars()
{
    // Replacing the title bar of a panel that is being dragged would end its mouse grab, and it could not be dropped.
    if (QApplication::mouseButtons() != Qt::NoButton) {
        m_titleTimer.start(std::chrono::milliseconds(50));
        return;
    }
    for (PanelDock* const dock : std::as_const(m_docks)) {
        dock->setTabbed(!dock->isFloating() && !std::ranges::all_of(tabifiedDockWidgets(dock), &QWidget::isHidden));
    }
    for (QTabBar* const bar : findChildren<QTabBar*>(Qt::FindDirectChildrenOnly)) {
        bar->setAccessibleName(tr("Panels"));
        bar->setElideMode(Qt::ElideNone);
        for (int tab = 0; tab < bar->count(); ++tab) {
            if (const auto dock = std::ranges::find(m_docks, bar->tabText(tab), &QWidget::windowTitle);
                dock != m_docks.end()) {
                bar->setTabToolTip(tab, plainToolTip((*dock)->accessibleDescription()));
            }
        }
    }
}

void Dashboard::toggleEnlarged()
{
    const auto active = std::ranges::find_if(
        m_docks, [](const PanelDock* dock) { return dock->isAncestorOf(QApplication::focusWidget()); });
    enlarge(active != m_docks.end() ? *active : dockNamed("fleet"));
}

void Dashboard::enlarge(PanelDock* dock)
{
    if (const std::optional<WorkspaceView> before = m_beforeEnlarging) {
        restore(*before);
        return;
    }
    WorkspaceView before;
    describe(before);
    m_beforeEnlarging = before;
    for (PanelDock* const other : std::as_const(m_docks)) {
        other->setVisible(other == dock || (other->isFloating() && !other->isHidden()));
    }
    dock->setFocus();
}

/// Brings the forecast or the predictor to the front when the user has just turned it on, or opened its outputs.
void Dashboard::followPrediction(const Snapshot& snapshot)
{
    const PredictionSettings& now = snapshot.prediction.settings;
    const bool byWorkspace = now.forecast && std::exchange(m_workspaceForecasts, false);
    if (m_prediction && now.forecast && !m_prediction->forecast && !byWorkspace) {
        dockNamed("forecast")->bringToFront();
    }
    const bool showedRecorded = std::exchange(m_showsRecordedOutputs, !snapshot.prediction.recordedOutputs.empty());
    if ((m_showsRecordedOutputs && !showedRecorded) ||
        (!now.predictor.empty() && (!m_prediction || now.predictor != m_prediction->predictor))) {
        dockNamed("predictor")->bringToFront();
    }
    m_prediction = now;
}

void Dashboard::describe(WorkspaceView& view) const
{
    if (m_beforeEnlarging) {
        view.docks = m_beforeEnlarging->docks;
        view.front = m_beforeEnlarging->front;
        view.closed = m_beforeEnlarging->closed;
        return;
    }
    view.docks = saveState();
    for (PanelDock* const dock : m_docks) {
        if (dock->isHidden()) {
            view.closed << dock->name();
        } else if (dock->isInFront() && !tabifiedDockWidgets(dock).isEmpty()) {
            view.front << dock->name();
        }
    }
}

void Dashboard::restore(const WorkspaceView& view)
{
    m_beforeEnlarging.reset();
    Engine& engine = m_monitor.engine();
    m_workspaceForecasts =
        (m_monitor.snapshot().starting ? engine.settings().prediction : engine.prediction().settings).forecast;
    if (view.docks.isEmpty() || !restoreState(view.docks)) {
        resetLayout();
    } else {
        m_needsDefaultSizes = false;
    }
    for (PanelDock* const dock : std::as_const(m_docks)) {
        dock->setVisible(!view.closed.contains(dock->name()));
    }
    for (const QString& name : view.front) {
        if (PanelDock* const dock = dockNamed(name)) {
            dock->raise();
        }
    }
}

} // namespace tidemark
