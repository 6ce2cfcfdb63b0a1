#include "ui/models/view_state.h"

#include "engine/history/snapshot.h"

#include <utility>

namespace tidemark {

Interval Extent::within(const Interval& automatic) const
{
    return held.value_or(width ? Interval{automatic.upper - *width, automatic.upper} : automatic);
}

void ViewState::setExtent(TimeAxis axis, const Extent& extent)
{
    if (std::exchange(m_extents[static_cast<std::size_t>(axis)], extent) != extent) {
        emit extentChanged(axis);
    }
}

void ViewState::setCursor(TimeAxis axis, std::optional<double> key)
{
    if (std::exchange(m_cursors[static_cast<std::size_t>(axis)], key) != key) {
        emit cursorMoved(axis);
    }
}

void ViewState::setPaused(bool paused)
{
    if (std::exchange(m_paused, paused) != paused) {
        emit pausedChanged(paused);
    }
}

void ViewState::setLocalTime(bool local)
{
    if (std::exchange(m_localTime, local) != local) {
        emit localTimeChanged(local);
    }
}

void ViewState::backToLive()
{
    setExtent(TimeAxis::Data, {});
    setExtent(TimeAxis::Running, {});
    setPaused(false);
    emit wentLive();
}

Interval asTimeAxis(const Interval& times)
{
    constexpr double shortestSeconds = 0.01;
    return times.size() < shortestSeconds ? Interval{times.lower - 0.5, times.upper + 0.5} : times;
}

std::optional<Interval> dataTimesOf(const Snapshot& snapshot)
{
    std::optional<Interval> times;
    if (const std::vector<Timeline::Bucket>& fleet = snapshot.fleet.buckets(); !fleet.empty()) {
        times = {keyOf(fleet.front().first), keyOf(fleet.back().last)};
    }
    // A station of a source that is behind the clock would otherwise not be seen at all.
    for (const StationTrace& trace : snapshot.traces) {
        if (const std::vector<Timeline::Bucket>& own = trace.timeline.buckets();
            !own.empty() && !(times && times->contains(keyOf(own.back().last)))) {
            widen(times, keyOf(own.front().first));
            widen(times, keyOf(own.back().last));
        }
    }
    return times ? std::optional(asTimeAxis(*times)) : std::nullopt;
}

} // namespace tidemark
