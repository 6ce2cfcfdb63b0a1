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

/// A plot that follows the snapshots until the user zooms or drags it. Its actions are its menu.
class LivePlot : public QWidget {
    Q_OBJECT

public:
    virtual void display(const Snapshot& snapshot) = 0;
    /// Displays it when it can be seen.
    void offer(const SnapshotPointer& snapshot);
    /// Shares its time axis, cursor and pause with other plots. The view must outlive it.
    void link(ViewState& view);
    /// For a plot over data time.
    void markAlerts(const AlertsModel& alerts);

    bool isOverTime() const { return m_timeAxis.has_value(); }
    /// Keeps the width of time that is in view, and moves it along with the newest.
    void followAtThisZoom();
    PlotHeader& header() { return *m_header; }

    /// As it is seen, under its title. It must outlive the result.
    Pictures picture();
    /// The points that are in view, as finely as they are kept.
    virtual QByteArray csv() const;

signals:
    void retitled();

protected:
    LivePlot(const QString& name, const QString& title);

    void setTitle(const QString& title);
    /// Called with each snapshot that is offered, also while the plot cannot be seen.
    virtual void followBackend(const BackendInfo& /*backend*/) {}

    QCustomPlot& plot();
    PlotCanvas& canvas() const { return *m_plot; }
    ViewState& view() const { return *m_view; }

    /// With an empty name it stays out of the legend.
    CurveGraph* addCurve(const QColor& colour, const QString& label = {}, QCPAxis* valueAxis = nullptr);

    void useTimeAxis(TimeAxis kind);
    void useDataTimeAxis() { useTimeAxis(TimeAxis::Data); }
    /// What the key axis shows while it follows; nothing for an empty plot.
    void setAutoKeyRange(std::optional<Interval> keys) { m_autoKeyRange = keys; }
    /// Sets those to the graphs' times; or to the times of `timesLike`, and as far beyond as the graphs go.
    void fitToDataTime(const Timeline& fleet);

    /// Notes what is being displayed, and tells whether that differs from before.
    template <class Key>
    static bool changed(std::optional<Key>& shown, const std::type_identity_t<Key>& now)
    {
        return std::exchange(shown, now) != now;
    }

    /// Redraws, with a message in the middle if one is given.
    void redraw(const QString& message = {});
    /// Displays the last snapshot that was offered again, if it can be seen.
    void refresh();
    /// A line of plain text under the legend. It takes no room while it is empty.
    void setNote(const QString& text, bool isError = false);

    /// Of what is in view of the graphs on this axis.
    std::optional<Interval> valuesInView(const QCPAxis* axis) const;
    /// What the value axis shows while the user has not moved it.
    virtual std::optional<Interval> autoValueRange();
    /// Called when the axes have their ranges.
    virtual void fitToAxes() {}
    /// Rich text.
    virtual QStringList legendEntries() const;
    /// `own` is false for the cursor of a linked plot, which has no height.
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
    /// Those of a time axis are the view's.
    std::optional<Interval> m_heldKeys;
    std::optional<Interval> m_heldValues;
    std::optional<QPointF> m_mouse;
};

} // namespace tidemark
