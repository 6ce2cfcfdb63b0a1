#pragma once

#include "engine/history/snapshot.h"
#include "ui/models/view_state.h"
#include "ui/plots/parts/picture_file.h"
#include "ui/plots/parts/plot_style.h"
#include "ui/plots/parts/readout.h"

#include <QWidget>

#include <utility>

class QCPAxis;
class QCPItemText;
class QCustomPlot;
class QToolButton;

namespace tidemark {

class AlertsModel;
class CsvTable;
class CurveGraph;
class PlotCanvas;
class PlotHeader;

/// A plot that follows the snapshots until the user zooms or drags it. The widget's actions make up its menu.
class LivePlot : public QWidget {
    Q_OBJECT

public:
    virtual void display(const Snapshot& snapshot) = 0;
    /// Displays the snapshot now if the plot is visible, and otherwise when the plot is next shown.
    void offer(const SnapshotPointer& snapshot);
    /// Shares the time axis, cursor and pause with the view's other plots. The view must outlive the plot.
    void link(ViewState& view);
    /// Marks the alerts' times. The plot must be over data time.
    void markAlerts(const AlertsModel& alerts);

    bool isOverTime() const { return m_timeAxis.has_value(); }
    /// Keeps the width of the time axis, and scrolls it with the newest data.
    void followAtThisZoom();
    PlotHeader& header() { return *m_header; }

    /// The plot as it is on screen, under its title and legend. The plot must outlive the result.
    Pictures picture();
    /// The points in view, at the full resolution of the history.
    virtual QByteArray csv() const;

signals:
    void retitled();

protected:
    LivePlot(const QString& name, const QString& title);

    void setTitle(const QString& title);
    /// Called for each snapshot that is offered, even while the plot is hidden.
    virtual void followBackend(const BackendInfo& /*backend*/) {}

    /// By default, that of the last snapshot offered.
    virtual ChannelName channel() const { return m_offered ? m_offered->channel : ChannelName(); }

    QCustomPlot& plot();
    PlotCanvas& canvas() const { return *m_plot; }
    ViewState& view() const { return *m_view; }

    /// A curve with an empty label stays out of the legend.
    CurveGraph* addCurve(const QColor& colour, const QString& label = {}, QCPAxis* valueAxis = nullptr);

    void useTimeAxis(TimeAxis kind);
    /// Sets the range of the key axis while it is not zoomed; nullopt means that the plot is empty.
    void setAutoKeyRange(std::optional<Interval> keys) { m_autoKeyRange = keys; }
    /// Sets the automatic key range to the fleet's times, extended to the end of the curves. If the fleet has no times,
    /// the curves' own are used.
    void fitToDataTime(const Snapshot& snapshot);

    /// Stores `now` in `shown`, and returns whether they differed. Plots use it to skip needless redraws.
    template <class Key>
    static bool changed(std::optional<Key>& shown, const std::type_identity_t<Key>& now)
    {
        return std::exchange(shown, now) != now;
    }

    /// Redraws, with a message in the middle if one is given.
    void redraw(const QString& message = {});
    /// Displays the last offered snapshot again, if the plot is visible.
    void refresh();
    /// Shows plain text under the legend. An empty note takes no space.
    void setNote(const QString& text, bool isError = false);

    /// The range of the visible values of all graphs on this axis.
    std::optional<Interval> valuesInView(const QCPAxis* axis) const;
    /// The range of the value axis while the user has not moved it.
    virtual std::optional<Interval> autoValueRange();
    /// Called after the axes' ranges have been set.
    virtual void fitToAxes() {}
    /// Each entry is rich text.
    virtual QStringList legendEntries() const;
    /// `hasMouse` is false if the cursor comes from a linked plot. Only the pixel's x is meaningful then.
    virtual Readout readoutAt(const QPointF& pixel, bool hasMouse) const;
    virtual QString keyText(double key) const;
    virtual void writeKey(CsvTable& table, double key) const;

    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    std::vector<CurveGraph*> curves() const;
    Extent keyExtent() const;
    void moveKeys(const Interval& range, bool atEnd);
    void hover(std::optional<QPointF> pixel);
    void resetZoom();
    void arrange();
    void drawCursor(QCPPainter& painter) const;

    PlotHeader* m_header;
    PlotCanvas* m_plot;
    QCPItemText* m_messageItem;
    QToolButton* m_liveButton;
    ViewState* m_view = nullptr;
    SnapshotPointer m_offered;
    QString m_message;
    QStringList m_labels;

    std::optional<TimeAxis> m_timeAxis;
    std::optional<Interval> m_autoKeyRange;
    /// The user's range for a key axis that is not time. The range of a time axis is kept in the ViewState.
    std::optional<Interval> m_heldKeys;
    std::optional<Interval> m_heldValues;
    std::optional<QPointF> m_mouse;
};

} // namespace tidemark
