#pragma once

#include "ui/models/monitor.h"
#include "ui/models/workspace/workspace.h"

#include <QTimer>

class QMainWindow;

namespace tidemark {

class Dashboard;
class NoticeBar;
class SourceCommands;

/// Saves the window as a workspace, and opens one in it.
class WorkspaceControl : public QObject {
    Q_OBJECT

public:
    WorkspaceControl(Monitor& monitor, SourceCommands& commands, Dashboard& dashboard, NoticeBar& notice,
                     QMainWindow& window);

    /// Returns the user's settings of the engine. They leave out a preset's expiry, which comes and goes with its
    /// source.
    EngineChoices engineChoices() const;
    Workspace capture() const;
    /// Takes over the path and the view of a workspace whose sources and settings are already in effect.
    void adopt(const QString& path, const WorkspaceView& view);

    // These four show their errors to the user, and do not throw.

    void open(const QString& path);
    void askToOpen();
    void save();
    void askToSave();

    /// Offers the workspace that the window had last.
    void offerLast();
    /// From now on the workspace is saved to lastWorkspacePath() every minute, and at each call of autosave(). A window
    /// that another has opened for review is never saved there.
    void startAutosave();
    void autosave();

private:
    void apply(const QString& path, const Workspace& workspace);
    void replaceAll(const QString& path, const Workspace& workspace, const EngineSettings& settings);
    bool fitsEngine(const EngineSettings& settings) const;
    void openInNewWindow(const QString& path);
    bool showsOnlyDemo() const;
    void setPath(const QString& path);

    Monitor& m_monitor;
    SourceCommands& m_commands;
    Dashboard& m_dashboard;
    NoticeBar& m_notice;
    QMainWindow& m_window;
    /// Empty until a workspace is saved or opened.
    QString m_path;
    QTimer m_autosaveTimer;
    QByteArray m_autosaved;
};

} // namespace tidemark
