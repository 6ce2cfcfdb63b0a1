#include "ui/models/view_state.h"

#include "engine/history/snapshot.h"

#include <utility>

namespace tidemark {
namespace {

void widenToTrace(std::optional<Interval>& times, const StationTrace& trace)
{
    widen(times, keyOf(trace.timeline.buckets().front().first));
    widen(times, keyOf(trace.timeline.buckets().back().last));
}

} // namespace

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

std::optional<Interval> fleetTimesOf(const Snapshot& snapshot)
{
    const std::vector<Timeline::Bucket>& fleet = snapshot.fleet.buckets();
    if (fleet.empty()) {
        return std::nullopt;
    }
    return Interval{keyOf(fleet.front().first), keyOf(laterBy(fleet.back().last, snapshot.silence.dataTime))};
}

std::optional<Interval> dataTimesOf(const Snapshot& snapshot)
{
    std::optional<Interval> times = fleetTimesOf(snapshot);
    // A station of a file that is behind the clock would otherwise not be seen at all. A live one that is behind may
    // have a clock that is years wrong.
    for (const StationTrace& trace : snapshot.traces) {
        if (!trace.live && liesOutside(trace, times)) {
            widenToTrace(times, trace);
        }
    }
    return times ? std::optional(asTimeAxis(*times)) : std::nullopt;
}

std::optional<Interval> sideBySideTimesOf(const Snapshot& snapshot)
{
    std::optional<Interval> times;
    for (const ChannelPlot& plot : snapshot.sideBySide) {
        if (const std::vector<Timeline::Bucket>& buckets = plot.fleet->buckets(); !buckets.empty()) {
            widen(times, keyOf(buckets.front().first));
            widen(times, keyOf(laterBy(buckets.back().last, snapshot.silence.dataTime)));
        }
    }
    return times ? std::optional(asTimeAxis(*times)) : std::nullopt;
}

bool liesOutside(const StationTrace& trace, const std::optional<Interval>& times)
{
    const std::vector<Timeline::Bucket>& own = trace.timeline.buckets();
    return !own.empty() && !(times && times->contains(keyOf(own.back().last)));
}

std::optional<Interval> streamTimesOf(const Snapshot& snapshot)
{
    const std::optional<Interval> shared = dataTimesOf(snapshot);
    std::optional<Interval> own;
    for (const StationTrace& trace : snapshot.traces) {
        if (!liesOutside(trace, shared)) {
            return shared;
        }
        widenToTrace(own, trace);
    }
    return own ? std::optional(asTimeAxis(*own)) : std::nullopt;
}

} // namespace tidemark
