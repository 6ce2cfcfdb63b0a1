#pragma once

#include "ui/models/replay_control.h"

#include <QWidget>

class QLabel;
class QMenu;

namespace tidemark {

class ReplayTimeline;
class SpeedBox;

/// Controls the playback of the selected source. It is visible while that source is a recording or a file.
class ReplayBar : public QWidget {
    Q_OBJECT

public:
    /// The bar's actions are also added to the menu, which makes their shortcuts work.
    ReplayBar(Monitor& monitor, QMenu& menu);

private:
    void createActions(QMenu& menu);
    void applyTypedSpeed();
    void refresh();

    Monitor& m_monitor;
    ReplayControl m_control;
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
