#pragma once

#include "monitor.h"

#include <QMainWindow>

namespace tidemark {

class SourcesPanel;
class TimingPlot;

class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(Monitor& monitor);

    /// Starts the source. If it cannot be opened as it is, the source dialog says why and lets the user mend it.
    void open(const SourceSpec& spec);

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* createPlots();
    void addPanel(const QString& title, QWidget* panel);
    void createMenus(SourcesPanel& sources);
    void showBenchmark();
    void listRecentFiles(QMenu& menu);
    void browse(bool forFolder);
    void openPaths(const QStringList& paths);
    void askForExpiry(const QString& typed = {}, const QString& problem = {});

    Monitor& m_monitor;
    TimingPlot* m_latency = nullptr;
};

} // namespace tidemark
