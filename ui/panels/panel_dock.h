#pragma once

#include <QDockWidget>

namespace tidemark {

/// Holds a panel, and hides it while another's tab is in front, so that it costs nothing then.
class PanelDock : public QDockWidget {
    Q_OBJECT

public:
    PanelDock(const QString& name, const QString& title, QWidget* panel, QWidget* parent);

    /// As workspaces call it.
    QString name() const;
    /// Its tab has its title then, and a thin grip takes the place of the title bar.
    void setTabbed(bool tabbed);
    bool isInFront() const;
    void bringToFront();

private:
    QWidget* m_grip;
};

} // namespace tidemark
