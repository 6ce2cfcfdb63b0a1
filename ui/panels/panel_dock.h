#pragma once

#include <QDockWidget>

namespace tidemark {

/// Holds a panel, and hides it while another tab is in front, so that it takes no time to update.
class PanelDock : public QDockWidget {
    Q_OBJECT

public:
    PanelDock(const QString& name, const QString& title, QWidget* panel, QWidget* parent);

    /// The panel's name in workspace files.
    QString name() const;
    /// A tab already shows the title, so a tabbed dock has a thin grip in place of its title bar.
    void setTabbed(bool tabbed);
    bool isInFront() const;
    void bringToFront();

private:
    QWidget* m_grip;
};

} // namespace tidemark
