#pragma once

#include <QAction>
#include <QMainWindow>
#include <QToolBar>

namespace tidemark {

/// Gives the window a tool bar that cannot be moved or hidden, with text beside its icons.
inline QToolBar* addFixedToolBar(QMainWindow& window, const QString& title)
{
    QToolBar* const tools = window.addToolBar(title);
    tools->setMovable(false);
    tools->toggleViewAction()->setVisible(false);
    tools->setIconSize({16, 16});
    tools->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    return tools;
}

} // namespace tidemark
