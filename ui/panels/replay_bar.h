#pragma once

#include "ui/models/replay_control.h"

#include <QWidget>

class QLabel;
class QMenu;

namespace tidemark {

class ReplayTimeline;
class SpeedBox;

/// Steers the selected source. It shows while that is a recording or a file.
class ReplayBar : public QWidget {
    Q_OBJECT

public:
    /// Its actions go into the menu too, which is what gives them their keys.
    ReplayBar(Monitor& monitor, QMenu& menu);

private:
    void createActions(QMenu& menu);
    void applyTypedSpeed();
    void refresh();

    ReplayControl m_control;
    const ViewState& m_view;
    ReplayTimeline* m_timeline;
    QLabel* m_position;
    SpeedBox* m_speed;
    QList<QAction*> m_actions;
    QAction* m_start = nullptr;
    QAction* m_play = nullptr;
    QAction* m_playOne = nullptr;
    QAction* m_loop = nullptr;
    std::optional<double> m_speedShown;
};

} // namespace tidemark
