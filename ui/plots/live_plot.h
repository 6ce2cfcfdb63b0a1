#pragma once

#include "plot_data.h"
#include "plot_style.h"
#include "snapshot.h"

#include <QWidget>

class QCPAxis;
class QCPGraph;
class QCPItemText;
class QCustomPlot;
class QLabel;

namespace tidemark {

class AlertsModel;

/// A titled plot that follows the snapshots. Lines are one pixel wide, because wider ones draw a hundred times slower.
class LivePlot : public QWidget {
    Q_OBJECT

public:
    virtual void display(const Snapshot& snapshot) = 0;
    /// For a plot over data time.
    void markAlerts(const AlertsModel& alerts);

protected:
    LivePlot(const QString& name, const QString& title);

    QCustomPlot& plot() { return *m_plot; }

    /// With an empty name it stays out of the legend.
    QCPGraph* addGraph(const QColor& colour, const QString& name = {}, QCPAxis* valueAxis = nullptr);
    static void setCurve(QCPGraph* graph, const Curve& curve);

    void useDataTimeAxis();
    /// Fits both axes to the graphs. `timesLike` is a timeline whose times are shown as well, to line two plots up.
    void fitToDataTime(const Timeline* timesLike = nullptr);

    /// Redraws, with a message in the middle if one is given.
    void redraw(const QString& message = {});
    /// A line of plain text under the title. It takes no room while it is empty.
    void setNote(const QString& text, bool isError = false);

private:
    void refreshLegend();

    QLabel* m_legend;
    QLabel* m_note;
    QCustomPlot* m_plot;
    QCPItemText* m_message;
};

} // namespace tidemark
