#pragma once

#include "ui/models/monitor.h"

#include <QWidget>

class QLabel;
class QPushButton;
class QVBoxLayout;

namespace tidemark {

class ChannelBoxes;
class LivePlot;

/// The quantiles of several channels, one above the other on the same time axis.
class SideBySidePanel : public QWidget {
    Q_OBJECT

public:
    explicit SideBySidePanel(Monitor& monitor);

private:
    void updatePlots();
    LivePlot* createPlot(const ChannelName& channel);

    Monitor& m_monitor;
    ChannelBoxes* m_boxes;
    QPushButton* m_add;
    QLabel* m_advice;
    QVBoxLayout* m_stack;
    std::vector<LivePlot*> m_plots;
};

} // namespace tidemark
