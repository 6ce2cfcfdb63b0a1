#include "engine/analysis/forecast/stations/station_history.h"

#include "engine/analysis/prefetch.h"

namespace tidemark {
namespace {

double hoursIn(Duration length)
{
    return toSeconds(length) / 3600;
}

} // namespace

/// A wild leap is a spike or a new level. Neither says anything of the changes to come, so it counts as no change.
double StationHistory::steadied(double value)
{
    const auto changeWith = [&](double offset) { return std::abs(value - offset - m_last.steadied); };
    if (std::exchange(m_hasJustLeapt, false) && changeWith(m_offsetBeforeLeap) < changeWith(m_offset)) {
        m_offset = m_offsetBeforeLeap;
    }
    if (!m_course.findsWild(changeWith(m_offset))) {
        return value - m_offset;
    }
    m_offsetBeforeLeap = std::exchange(m_offset, value - m_last.steadied);
    m_hasJustLeapt = true;
    return m_last.steadied;
}

/// The place within the cell varies, since a model that learnt only from the cells' starts would not fit the rest.
bool StationHistory::choose(GridTime cell, Duration cellLength)
{
    const double place = static_cast<double>(static_cast<std::uint32_t>(cell.step) * goldenStep) * 0x1p-32;
    const bool isNear = (place - cell.share) * toSeconds(cellLength) < m_gaps.seconds;
    return isNear && std::exchange(m_chosenCell, cell.step) != cell.step;
}

void StationHistory::add(const StationReport& report, Duration horizon, Observation& observation)
{
    constexpr double gapLookback = 20;
    constexpr double gapsBridged = 1.5;
    // A scale below this counts as none, so that its inverse is finite.
    constexpr double leastScale = 1e-150;
    if (m_course.hasOutlivedScale()) {
        *this = {};
    }
    const bool starts = m_last.time == Time::min() || report.time < m_last.time;
    const StationValue now{report.time, report.value, steadied(report.value)};
    const Duration cellLength = horizon / StationCourse::cellsAhead;
    const GridTime cell = GridTime::of(now.time, cellLength);
    const bool hasCalendar = StationCalendar::suits(horizon);
    const double zone = report.location ? static_cast<double>(report.location->longitude) / 15 : 0;
    if (starts) {
        m_last = {};
        m_course.start(cell, now.steadied);
        m_calendar.start(now.time, now.steadied);
    } else {
        const Duration gap = elapsed(m_last.time, now.time);
        observation.isBridged = gap <= horizon || toSeconds(gap) <= gapsBridged * m_gaps.seconds;
        m_course.add(cell, now.steadied, observation.isBridged);
        if (hasCalendar) {
            m_calendar.add(now.time, now.steadied, observation.isBridged, m_course.scale(), zone);
        }
        if (gap > Duration::zero()) {
            m_gaps.add(toSeconds(gap), gapLookback);
        }
    }
    observation.before = std::exchange(m_last, now);
    observation.now = now;
    observation.knowsScale = m_course.knowsScale();
    observation.isChosen = choose(cell, cellLength);
    observation.scale = m_course.scale() > leastScale ? m_course.scale() : 0;
    if (observation.scale > 0 && hasCalendar) {
        m_calendar.describe(m_course, hoursIn(horizon), zone, observation.features);
    } else if (observation.scale > 0) {
        m_course.describe({}, 1 / observation.scale, observation.features);
    }
}

void StationHistory::prefetch(Time time, Duration horizon) const
{
    prefetchBytes(this, offsetof(StationHistory, m_calendar));
    if (StationCalendar::suits(horizon)) {
        m_calendar.prefetch(time, hoursIn(horizon));
    }
}

} // namespace tidemark
