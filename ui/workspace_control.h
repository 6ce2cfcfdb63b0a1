#pragma once

#include "ui/models/monitor.h"
#include "ui/models/workspace/workspace.h"

#include <QTimer>

class QMainWindow;

namespace tidemark {

class Dashboard;
class NoticeBar;

/// Saves the window as a workspace, and opens one in it.
class WorkspaceControl : public QObject {
    Q_OBJECT

public:
    WorkspaceControl(Monitor& monitor, Dashboard& dashboard, NoticeBar& notice, QMainWindow& window);

    Workspace capture() const;
    /// For one whose sources and settings are in effect already.
    void adopt(const QString& path, const WorkspaceView& view);

    // These tell the user what goes wrong.

    void open(const QString& path);
    void askToOpen();
    void save();
    void askToSave();

    /// Offers the workspace that the window had last.
    void offerLast();
    /// Keeps the workspace as the last one from now on: every minute, and at keepAsLast().
    void startKeeping();
    void keepAsLast();

private:
    void apply(const QString& path, const Workspace& workspace);
    bool fitsEngine(const EngineSettings& settings) const;
    void openInNewWindow(const QString& path);
    bool showsOnlyDemo() const;
    void setPath(const QString& path);

    Monitor& m_monitor;
    Dashboard& m_dashboard;
    NoticeBar& m_notice;
    QMainWindow& m_window;
    /// Empty until it is saved or opened.
    QString m_path;
    QTimer m_keeping;
    QByteArray m_kept;
};

} // namespace tidemark
