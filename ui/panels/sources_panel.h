#pragma once

#include "ui/models/monitor.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPlainTextEdit;
class QProgressBar;
class QPushButton;
class QTreeView;

namespace tidemark {

class SourceCommands;

/// The list of sources, and the controls of the selected one.
class SourcesPanel : public QWidget {
    Q_OBJECT

public:
    SourcesPanel(Monitor& monitor, SourceCommands& commands);

private:
    QPushButton* addButton(QLayout& row, const QString& name, const QString& text, void (SourcesPanel::*action)());
    void add();
    void edit();
    void togglePause();
    void remove();
    void cancelLoad();
    void readAllVariables();
    void pickColumn(int item);
    void refresh();
    void refreshColumns(const Layout& layout);

    Monitor& m_monitor;
    SourceCommands& m_commands;
    QTreeView* m_list;
    QPushButton* m_edit = nullptr;
    QPushButton* m_pause = nullptr;
    QPushButton* m_remove = nullptr;
    QComboBox* m_column;
    QWidget* m_columnRow;
    QLabel* m_counters;
    QPlainTextEdit* m_details;
    QProgressBar* m_progress;
    QPushButton* m_cancel = nullptr;
    Layout m_layoutShown;
};

} // namespace tidemark
