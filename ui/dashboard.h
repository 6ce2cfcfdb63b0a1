#pragma once

#include "ui/models/monitor.h"
#include "ui/models/workspace/workspace.h"

#include <QMainWindow>
#include <QTimer>

class QMenu;

namespace tidemark {

class LivePlot;
class OutlineTool;
class PanelDock;
class SourceCommands;
class SourcesPanel;
class StationsPanel;
class TimingPlot;

/// All panels, in their docks.
class Dashboard : public QMainWindow {
    Q_OBJECT

public:
    Dashboard(Monitor& monitor, SourceCommands& commands);

    TimingPlot& latency() { return *m_latency; }
    void findStation();
    void showSideBySide();
    /// Brings the map to the front, and starts an outline on it.
    void drawGroup();
    /// Adds a menu entry for each panel, which opens and closes it.
    void listPanels(QMenu& menu);

    void resetLayout();
    /// Enlarges the focused panel to fill the window, or restores the layout if a panel is enlarged already.
    void toggleEnlarged();

    void describe(WorkspaceView& view) const;
    void restore(const WorkspaceView& view);

protected:
    void showEvent(QShowEvent* event) override;

private:
    /// Columns 1 and 2 are for plots.
    static constexpr std::size_t columns = 3;
    static constexpr std::size_t rows = 3;

    void addPanels();
    void connectGroups();
    void addPanel(std::size_t column, std::size_t row, const QString& name, const QString& title, QWidget* panel);
    void addPlot(std::size_t column, std::size_t row, LivePlot* plot);
    PanelDock* dockNamed(const QString& name) const;
    void enlarge(PanelDock* dock);
    void setDefaultSizes();
    void updateTitleBars();
    void followPrediction(const Snapshot& snapshot);

    Monitor& m_monitor;
    SourcesPanel* m_sources;
    StationsPanel* m_stations;
    TimingPlot* m_latency;
    OutlineTool* m_outlines;
    QList<PanelDock*> m_docks;
    /// The default layout: the tabs in each column and row.
    std::array<std::array<QList<PanelDock*>, rows>, columns> m_grid;
    QByteArray m_defaultLayout;
    bool m_needsDefaultSizes = true;
    /// The layout to go back to; set only while a panel is enlarged.
    std::optional<WorkspaceView> m_beforeEnlarging;
    std::optional<PredictionSettings> m_prediction;
    bool m_showsRecordedOutputs = false;
    /// True if a workspace turned the forecast on. The workspace then decides which tab is in front.
    bool m_workspaceForecasts = false;
    QTimer m_titleTimer;
};

} // namespace tidemark
