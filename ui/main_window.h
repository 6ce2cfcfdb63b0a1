#pragma once

#include "ui/models/monitor.h"

#include <QMainWindow>

namespace tidemark {

class Dashboard;
class NoticeBar;
class WorkspaceControl;

class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(Monitor& monitor);

    /// Starts the source. If it cannot be opened as it is, the source dialog says why and lets the user mend it.
    void open(const SourceSpec& spec);
    WorkspaceControl& workspace() { return *m_workspace; }

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void disableUntilFirstFrame(const QWidgetList& controls);
    void createFileMenu(QToolBar& tools);
    void createEngineMenu();
    void showBenchmark();
    void showDoctor();
    QWidget* createFaultNotice();
    void listRecentFiles(QMenu& menu);
    void browse(bool forFolder);
    void openPaths(const QStringList& paths);

    Monitor& m_monitor;
    NoticeBar* m_notice = nullptr;
    Dashboard* m_dashboard = nullptr;
    WorkspaceControl* m_workspace = nullptr;
};

} // namespace tidemark
