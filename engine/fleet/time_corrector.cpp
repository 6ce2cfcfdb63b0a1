#include "engine/fleet/time_corrector.h"

#include <algorithm>

namespace tidemark {

void TimeCorrector::correct(Step& step, const StationState* last, const Fleet& fleet, Time arrival)
{
    Time time = std::min(step.time, arrival);
    const Time clock = fleet.clock().value_or(time);
    if (!m_mover &&
        clock > arrival + clockTolerance) { // A file has played into the future before the first live update.
        m_mover = {time, arrival};
        step.marks.restartsClock = true;
        step.correctedTime = time == step.time ? uncorrected : time;
        return;
    }
    if (!m_mover) {
        m_mover = {clock, arrival};
        m_hasSoundSender = fleet.clock().has_value();
    }
    bool moves = false;
    if (isWrong(step.time, last, clock, arrival)) {
        if (last != nullptr && fleet.steppedBack() == fleet.known()) {
            m_hasSoundSender = false;
        }
        time = timeOfWrongClock(step.time, last, clock, arrival);
        moves = !m_hasSoundSender && time > clock;
    } else {
        step.marks.restartsClock = restartsClock(time, last == nullptr && fleet.known() == 1, clock, arrival);
        moves = time >= clock || step.marks.restartsClock;
        m_hasSoundSender = true;
    }
    if (moves) {
        m_lastAdvance = time > clock ? elapsed(clock, time) : m_lastAdvance;
        m_mover = {time, arrival};
    }
    step.correctedTime = time == step.time ? uncorrected : time;
}

bool TimeCorrector::isWrong(Time stamp, const StationState* last, Time clock, Time arrival) const
{
    if (stamp > arrival + clockTolerance) {
        return true;
    }
    if (last == nullptr) {
        return false;
    }
    const Time trusted = last->trustedTime();
    const bool steppedBack = stamp < trusted && (stamp < last->lastTime || trusted > last->lastTime);
    // A fast stamp that was held up, as when Tidemark was stopped, is no longer ahead of this machine's clock.
    const bool stillFast = m_hasSoundSender && stamp >= last->lastTime &&
                           elapsed(trusted, last->lastTime) > clockTolerance && elapsed(clock, stamp) > clockTolerance;
    return steppedBack || stillFast;
}

Time TimeCorrector::timeOfWrongClock(Time stamp, const StationState* last, Time clock, Time arrival) const
{
    constexpr std::chrono::seconds waitForSoundSenders{1};
    const Duration waited = std::max(elapsed(m_mover->arrival, arrival), Duration());
    const Time byRealTime =
        m_hasSoundSender && waited <= waitForSoundSenders ? m_mover->time : laterBy(m_mover->time, waited);
    Time time = byRealTime;
    // A backlog arrives at once, so the sender's own clock says better how much time has passed.
    if (last != nullptr && stamp > last->lastTime) {
        const Duration passed = elapsed(last->lastTime, stamp);
        const Time byOwnClock = laterBy(last->trustedTime(), passed);
        // At twice its own pace, it makes up for the wait.
        time = m_hasSoundSender ? std::min(byRealTime, laterBy(byOwnClock, passed)) : byOwnClock;
    }
    return std::max(std::min(time, arrival), clock);
}

/// While there is one station, nothing says whether its clock is slow or unset, or how late the data of a fast one is.
/// That shows when a second station comes, or when the time leaps by years to about this machine's.
bool TimeCorrector::restartsClock(Time time, bool isSecondStation, Time clock, Time arrival) const
{
    if (time <= clock) {
        return isSecondStation && !m_hasSoundSender && elapsed(time, clock) > clockTolerance;
    }
    if (elapsed(clock, time) <= clockTolerance) {
        return false;
    }
    const Duration leap = elapsed(laterBy(clock, std::max(elapsed(m_mover->arrival, arrival), Duration())), time);
    const bool current = elapsed(time, arrival) < std::max<Duration>(clockTolerance, leap / 10);
    const bool byYears = leap > std::chrono::years(5);
    // In old data a leap can be time that has passed, so it must be long, and unlike the first station's pace.
    const bool farAhead = leap > std::chrono::minutes(5) && leap / 10 > m_lastAdvance;
    return isSecondStation ? byYears || farAhead || (current && leap > clockTolerance) : byYears && current;
}

} // namespace tidemark
