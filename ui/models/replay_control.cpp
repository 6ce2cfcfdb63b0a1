#include "ui/models/replay_control.h"

#include <algorithm>

namespace tidemark {

const SourceStatus* ReplayControl::source() const
{
    const SourceStatus* const selected = m_monitor.selected();
    const bool seekable =
        selected != nullptr && selected->info.seekable && selected->info.span && selected->error.empty();
    return seekable ? selected : nullptr;
}

double ReplayControl::fraction() const
{
    const SourceStatus* const current = source();
    return current != nullptr && current->position
               ? std::clamp(current->info.span->fractionAt(*current->position), 0.0, 1.0)
               : 0;
}

bool ReplayControl::playing() const
{
    return source() != nullptr && source()->state == SourceStatus::State::Running;
}

void ReplayControl::togglePlaying()
{
    if (const SourceStatus* const current = source()) {
        if (current->ended()) {
            m_monitor.engine().seek(current->id, current->spec.from.value_or(current->info.span->first));
        }
        m_monitor.engine().setPaused(current->id, playing());
    }
}

void ReplayControl::playOne()
{
    if (const SourceStatus* const current = source()) {
        m_monitor.engine().playOne(current->id);
    }
}

void ReplayControl::seek(double fraction)
{
    if (const SourceStatus* const current = source()) {
        if (current->ended()) { // Seeking in a source that has ended should not start it playing.
            m_monitor.engine().setPaused(current->id, true);
        }
        m_monitor.engine().seek(current->id, current->info.span->at(std::clamp(fraction, 0.0, 1.0)));
    }
}

void ReplayControl::setSpeed(std::optional<double> speed)
{
    if (const SourceStatus* const current = source()) {
        m_monitor.engine().setSpeed(current->id, speed);
    }
}

void ReplayControl::changeSpeed(bool faster)
{
    constexpr double slowest = 0.01;
    if (const SourceStatus* const current = source(); current != nullptr && current->speed != maxSpeed) {
        const double speed =
            faster ? current->speed * 2 : std::max(current->speed / 2, std::min(slowest, current->speed));
        setSpeed(QString::number(speed, 'g', 3).toDouble()); // The speed box has room for a few digits.
    } else if (!faster) {
        setSpeed(std::nullopt);
    }
}

void ReplayControl::loop(double from, double to)
{
    if (const SourceStatus* const current = source()) {
        m_loopFrom = std::clamp(std::min(from, to), 0.0, 1.0);
        m_loopTo = std::clamp(std::max(from, to), 0.0, 1.0);
        const TimeSpan stretch{current->info.span->at(m_loopFrom), current->info.span->at(m_loopTo)};
        m_monitor.engine().setLoop(current->id, stretch);
        m_monitor.engine().seek(current->id, stretch.first);
    }
}

void ReplayControl::toggleLoop()
{
    if (const SourceStatus* const current = source(); current != nullptr && current->loop) {
        m_monitor.engine().setLoop(current->id, std::nullopt);
        if (current->ended() && current->position) { // The source stopped at the end of a loop that had no updates.
            m_monitor.engine().seek(current->id, *current->position);
        }
    } else {
        loop(m_loopFrom, m_loopTo);
    }
}

void ReplayControl::markLoop(bool start)
{
    const double here = fraction();
    if (start) {
        loop(here, m_loopTo > here ? m_loopTo : 1);
    } else {
        loop(m_loopFrom < here ? m_loopFrom : 0, here);
    }
}

} // namespace tidemark
