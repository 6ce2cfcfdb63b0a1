#pragma once

#include "engine/history/snapshot.h"

#include <QStatusBar>

class QLabel;

namespace tidemark {

class Monitor;
class SourceCommands;

class StatusBar : public QStatusBar {
    Q_OBJECT

public:
    explicit StatusBar(const BackendInfo& backend);

    /// Adds a button that shows while a source reads only some of its rows, and makes it read them all.
    void addFilterButton(Monitor& monitor, SourceCommands& commands);
    void display(const Snapshot& snapshot);

private:
    QLabel* addField(const QString& name, int stretch = 0);
    void showBackend(const BackendInfo& backend);

    QLabel* m_backend;
    QLabel* m_rate;
    QLabel* m_stations;
    QLabel* m_stale;
    QLabel* m_held;
    QLabel* m_drops;
    std::string m_reason;
};

} // namespace tidemark
