#pragma once

#include "engine/analysis/forecast/stations/observation.h"
#include "engine/analysis/forecast/stations/station_calendar.h"
#include "engine/core/gap_estimator.h"

namespace tidemark {

/// One station's past, as far as its forecast needs it.
class StationHistory {
public:
    /// Takes in the report, and fills in the observation from `isBridged` on, but for the clock.
    void add(const StationReport& report, Duration horizon, Observation& observation);
    void prefetch(Time time, Duration horizon) const;

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_last, m_gaps.seconds, m_gaps.count, m_offset, m_offsetBeforeLeap, m_hasJustLeapt, m_chosenCell,
                m_course, m_calendar);
    }

private:
    double steadied(double value);
    bool choose(GridTime cell, Duration cellLength);

    StationValue m_last;
    GapEstimator m_gaps;
    /// The sum of the leaps that have been taken out, and what it was before the last of them.
    double m_offset = 0;
    double m_offsetBeforeLeap = 0;
    bool m_hasJustLeapt = false;
    std::int64_t m_chosenCell = std::numeric_limits<std::int64_t>::min();
    StationCourse m_course;
    StationCalendar m_calendar;
};

} // namespace tidemark
