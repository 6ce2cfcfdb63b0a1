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

/// The list of sources, and the controls of the selected one.
class SourcesPanel : public QWidget {
    Q_OBJECT

public:
    explicit SourcesPanel(Monitor& monitor);

    void askForSource();

private:
    QPushButton* addButton(QLayout& row, const QString& name, const QString& text, void (SourcesPanel::*action)());
    void edit();
    void togglePause();
    void remove();
    void pickColumn(int item);
    void refresh();
    void refreshColumns(const Layout& layout);

    Monitor& m_monitor;
    QTreeView* m_list;
    QPushButton* m_edit = nullptr;
    QPushButton* m_pause = nullptr;
    QPushButton* m_remove = nullptr;
    QComboBox* m_column;
    QLabel* m_counters;
    QPlainTextEdit* m_details;
    QProgressBar* m_progress;
    QPushButton* m_cancel = nullptr;
    Layout m_layoutShown;
};

} // namespace tidemark
