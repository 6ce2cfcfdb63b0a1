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

double ReplayControl::place() const
{
    const SourceStatus* const now = source();
    return now != nullptr && now->position ? std::clamp(now->info.span->fractionAt(*now->position), 0.0, 1.0) : 0;
}

bool ReplayControl::playing() const
{
    return source() != nullptr && source()->state == SourceStatus::State::Running;
}

void ReplayControl::togglePlaying()
{
    if (const SourceStatus* const now = source()) {
        if (now->ended()) {
            m_monitor.engine().seek(now->id, now->spec.from.value_or(now->info.span->first));
        }
        m_monitor.engine().setPaused(now->id, playing());
    }
}

void ReplayControl::step()
{
    if (const SourceStatus* const now = source()) {
        m_monitor.engine().playOne(now->id);
    }
}

void ReplayControl::seek(double place)
{
    if (const SourceStatus* const now = source()) {
        if (now->ended()) { // Looking back at what has ended should not set it running.
            m_monitor.engine().setPaused(now->id, true);
        }
        m_monitor.engine().seek(now->id, now->info.span->at(std::clamp(place, 0.0, 1.0)));
    }
}

void ReplayControl::setSpeed(std::optional<double> speed)
{
    if (const SourceStatus* const now = source()) {
        m_monitor.engine().setSpeed(now->id, speed);
    }
}

void ReplayControl::changeSpeed(bool faster)
{
    constexpr double slowest = 0.01;
    if (const SourceStatus* const now = source(); now != nullptr && now->speed != maxSpeed) {
        const double speed = faster ? now->speed * 2 : std::max(now->speed / 2, std::min(slowest, now->speed));
        setSpeed(QString::number(speed, 'g', 3).toDouble()); // The speed box has room for a few digits.
    } else if (!faster) {
        setSpeed(std::nullopt);
    }
}

void ReplayControl::loop(double from, double to)
{
    if (const SourceStatus* const now = source()) {
        m_loopFrom = std::clamp(std::min(from, to), 0.0, 1.0);
        m_loopTo = std::clamp(std::max(from, to), 0.0, 1.0);
        const TimeSpan stretch{now->info.span->at(m_loopFrom), now->info.span->at(m_loopTo)};
        m_monitor.engine().setLoop(now->id, stretch);
        m_monitor.engine().seek(now->id, stretch.first);
    }
}

void ReplayControl::toggleLoop()
{
    if (const SourceStatus* const now = source(); now != nullptr && now->loop) {
        m_monitor.engine().setLoop(now->id, std::nullopt);
        if (now->ended() && now->position) { // It stopped at the end of a loop without updates.
            m_monitor.engine().seek(now->id, *now->position);
        }
    } else {
        loop(m_loopFrom, m_loopTo);
    }
}

void ReplayControl::markLoop(bool start)
{
    const double here = place();
    if (start) {
        loop(here, m_loopTo > here ? m_loopTo : 1);
    } else {
        loop(m_loopFrom < here ? m_loopFrom : 0, here);
    }
}

} // namespace tidemark
