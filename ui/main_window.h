#pragma once

#include "ui/models/monitor.h"
#include "ui/models/sources/new_window.h"

#include <QMainWindow>

class QVBoxLayout;

namespace tidemark {

class Dashboard;
class NoticeBar;
class SourceCommands;
class WorkspaceControl;

class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(Monitor& monitor, StartWindow startWindow = startWindowProcess);

    /// See SourceCommands::open.
    void open(const SourceSpec& spec);
    /// The same for a source that plays with no other. If it has a default variable, it shows that among all others.
    void openAlone(SourceSpec spec);
    WorkspaceControl& workspace() { return *m_workspace; }
    /// Tells the user of an exception in what is only drawn.
    void showDisplayFault(const QString& cause);

protected:
    /// Sees the events of the whole application.
    bool eventFilter(QObject* receiver, QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void disableUntilFirstFrame(const QWidgetList& controls);
    QVBoxLayout* createCentre();
    void createFileMenu(QToolBar& tools);
    void createEngineMenu();
    void showEditor(const QString& path);
    void showBenchmark();
    void showDoctor();
    QWidget* createFaultNotice();
    void listRecentFiles(QMenu& menu);
    void browse(bool forFolder);
    void openPaths(const QStringList& paths);

    Monitor& m_monitor;
    NoticeBar* m_notice = nullptr;
    NoticeBar* m_displayFault = nullptr;
    SourceCommands* m_commands = nullptr;
    Dashboard* m_dashboard = nullptr;
    WorkspaceControl* m_workspace = nullptr;
    /// The user has agreed to close, or the desktop's session is ending.
    bool m_mayClose = false;
};

} // namespace tidemark
