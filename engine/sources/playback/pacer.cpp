#include "engine/sources/playback/pacer.h"

#include "engine/sources/source_spec.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

/// A shorter wait spins, since a sleep would overshoot it.
constexpr Duration shortestSleep = 20us;

Duration scaledBy(Duration duration, double factor)
{
    constexpr double century = 3e18;
    return Duration(
        static_cast<Duration::rep>(std::clamp(static_cast<double>(duration.count()) * factor, 0.0, century)));
}

} // namespace

void Pacer::setSpeed(double speed)
{
    m_speed = speed;
    m_changed.notify();
}

void Pacer::setPaused(bool paused)
{
    m_singleUpdates = 0;
    m_paused = paused;
    m_changed.notify();
}

void Pacer::playOne()
{
    m_paused = true;
    ++m_singleUpdates;
    m_changed.notify();
}

void Pacer::setInterrupted(bool interrupted)
{
    if (interrupted) {
        m_singleUpdates = 0;
    }
    m_interrupted = interrupted;
    m_changed.notify();
}

void Pacer::jumpTo(Time time)
{
    m_previous = time;
    m_anchor = {time, m_clock.now(), 0};
}

void Pacer::waitForInterruption()
{
    while (!interrupted()) {
        m_changed.wait();
    }
}

void Pacer::waitUntil(Instant deadline)
{
    while (!stopped() && m_clock.now() < deadline) {
        m_clock.waitUntil(m_changed, deadline);
    }
}

void Pacer::stop()
{
    m_stopped = true;
    m_changed.notify();
}

/// Continues at a new speed from the data time that playing has reached, which is at most that of the next update.
void Pacer::moveAnchor(Time next, Instant now, double speed)
{
    Time reached = next;
    if (m_anchor && m_anchor->speed != maxSpeed) {
        reached = m_anchor->time +
                  std::min(scaledBy(now - m_anchor->instant, m_anchor->speed), elapsed(m_anchor->time, next));
    }
    m_anchor = {reached, now, speed};
}

std::optional<Instant> Pacer::waitUntilDue(Time time)
{
    const Duration longest = m_longestSilence;
    if (const Time previous = std::exchange(m_previous, time); m_anchor && elapsed(previous, time) > longest) {
        m_anchor->time = time - longest - elapsed(m_anchor->time, previous);
    }
    while (!interrupted()) {
        const Instant now = m_clock.now();
        const double speed = m_paused ? 0 : m_speed.load();
        if (!m_anchor || m_anchor->speed != speed) {
            moveAnchor(time, now, speed);
        }
        if (int allowed = m_singleUpdates; speed == 0 && allowed > 0) {
            if (m_singleUpdates.compare_exchange_strong(allowed, allowed - 1)) {
                jumpTo(time);
                return now;
            }
            continue;
        }
        if (speed == 0) {
            m_clock.waitUntil(m_changed, Instant::max());
            continue;
        }
        if (speed == maxSpeed) {
            return now;
        }
        const Instant due = m_anchor->instant + scaledBy(elapsed(m_anchor->time, time), 1 / std::max(speed, 1e-18));
        if (due <= now) {
            return due;
        }
        if (due - now > shortestSleep) {
            m_clock.waitUntil(m_changed, due);
        }
    }
    return std::nullopt;
}

} // namespace tidemark
