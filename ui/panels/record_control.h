#pragma once

#include "ui/models/monitor.h"

#include <QLabel>

namespace tidemark {

/// Owns the Record action, and as a label tells how the recording is going.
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
