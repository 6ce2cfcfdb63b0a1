#include "engine/fleet/time_corrector.h"

#include <algorithm>

namespace tidemark {

void TimeCorrector::correct(Step& step, const StationState* last, const Fleet& fleet, Time arrival)
{
    const bool fast = step.time > arrival + clockTolerance;
    const bool steppedBack = last != nullptr && step.time < last->trustedTime() &&
                             (step.time < last->lastTime || last->trustedTime() > last->lastTime);
    Time time = std::min(step.time, arrival);
    if (fast || steppedBack) {
        time = timeOfWrongClock(step, last, fleet, arrival);
    } else if (!fleet.clock() || time >= *fleet.clock()) {
        step.marks.restartsClock = restartsClock(time, last == nullptr, fleet, arrival);
        m_mover = {time, arrival};
    }
    step.correctedTime = time == step.time ? uncorrected : time;
}

Time TimeCorrector::timeOfWrongClock(const Step& step, const StationState* last, const Fleet& fleet, Time arrival) const
{
    if (!fleet.clock()) {
        return arrival;
    }
    Time time = arrival;
    if (m_mover && (last == nullptr || fleet.known() > 1)) {
        const Duration waited = elapsed(m_mover->arrival, arrival);
        time = std::min(time, waited > std::chrono::seconds(1) ? laterBy(m_mover->time, waited) : m_mover->time);
    }
    // A backlog arrives at once, so the sender's own clock says better how much time has passed.
    if (last != nullptr && step.time > last->lastTime) {
        time = std::min(time, laterBy(last->trustedTime(), elapsed(last->lastTime, step.time)));
    } else if (last != nullptr && fleet.known() == 1 && step.time < last->lastTime && m_mover) {
        time = std::min(time, laterBy(last->trustedTime(), std::max(elapsed(m_mover->arrival, arrival), Duration())));
    }
    return std::max(time, *fleet.clock());
}

/// While there is one station, nothing says whether its clock is slow or unset. That shows when a time near this
/// machine's comes from a second station, or when the time leaps by years.
bool TimeCorrector::restartsClock(Time time, bool isNew, const Fleet& fleet, Time arrival) const
{
    if (fleet.known() != 1 || !m_mover) {
        return false;
    }
    const Duration leap =
        elapsed(laterBy(*fleet.clock(), std::max(elapsed(m_mover->arrival, arrival), Duration())), time);
    const bool current = elapsed(time, arrival) < std::max<Duration>(clockTolerance, leap / 10);
    const bool byYears = leap > std::chrono::years(5);
    return (current && byYears) || (isNew && (byYears || (current && leap > clockTolerance)));
}

} // namespace tidemark
