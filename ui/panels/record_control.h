#pragma once

#include "ui/models/monitor.h"

#include <QLabel>

namespace tidemark {

/// A label that shows the recording's progress. It owns the Record action.
class RecordControl : public QLabel {
    Q_OBJECT

public:
    explicit RecordControl(Monitor& monitor);

    QAction* action() const { return m_action; }

private:
    void toggle();
    void start(const QString& path);
    void display(const Snapshot& snapshot);

    Monitor& m_monitor;
    QAction* m_action;
};

} // namespace tidemark
