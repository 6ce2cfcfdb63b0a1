#pragma once

#include "ui/models/plot_data.h"

#include <QObject>

#include <array>

namespace tidemark {

struct Snapshot;
struct StationTrace;

enum class TimeAxis { Data, Running };

/// The range that the user has given an axis. If neither member is set, the plot chooses the range.
struct Extent {
    /// The axis stays at this range.
    std::optional<Interval> held = std::nullopt;
    /// The axis follows the newest data, and shows a range of this width.
    std::optional<double> width = std::nullopt;

    Interval within(const Interval& automatic) const;
    bool operator==(const Extent&) const = default;
};

/// The zoom, cursors, pause and time zone of the view. Plots that share it have linked time axes and cursors.
class ViewState : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    const Extent& extent(TimeAxis axis) const { return m_extents[static_cast<std::size_t>(axis)]; }
    void setExtent(TimeAxis axis, const Extent& extent);
    std::optional<double> cursor(TimeAxis axis) const { return m_cursors[static_cast<std::size_t>(axis)]; }
    void setCursor(TimeAxis axis, std::optional<double> key);

    /// While the view is paused, the plots and the table do not change, but the engine goes on.
    bool paused() const { return m_paused; }
    void setPaused(bool paused);
    bool localTime() const { return m_localTime; }
    void setLocalTime(bool local);

    /// Ends the pause, and every zoom.
    void backToLive();

signals:
    void extentChanged(tidemark::TimeAxis axis);
    void cursorMoved(tidemark::TimeAxis axis);
    void pausedChanged(bool paused);
    void localTimeChanged(bool local);
    void wentLive();

private:
    std::array<Extent, 2> m_extents;
    std::array<std::optional<double>, 2> m_cursors;
    bool m_paused = false;
    bool m_localTime = false;
};

/// Widens a range of almost no length to one second.
Interval asTimeAxis(const Interval& times);
/// From the start of the fleet's history to the present, which moves on while live sources are silent.
std::optional<Interval> fleetTimesOf(const Snapshot& snapshot);
/// The range that plots over data time show unless they are zoomed; nullopt before the first update.
std::optional<Interval> dataTimesOf(const Snapshot& snapshot);
/// The range that the plots side by side share.
std::optional<Interval> sideBySideTimesOf(const Snapshot& snapshot);
/// Whether the station's last update is outside these times.
bool liesOutside(const StationTrace& trace, const std::optional<Interval>& times);
/// The range for plots of the selected stations: dataTimesOf(), or their own times if all lie outside that. It is
/// nullopt if none is selected.
std::optional<Interval> streamTimesOf(const Snapshot& snapshot);

} // namespace tidemark
