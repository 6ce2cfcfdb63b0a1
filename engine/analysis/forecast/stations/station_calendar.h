#pragma once

#include "engine/analysis/forecast/stations/station_course.h"

namespace tidemark {

/// What is usual for one station at each hour of the day and of the week, and its last two days.
class StationCalendar {
public:
    /// Over a shorter horizon the daily cycle is only a trend, which the station's course shows.
    static bool suits(Duration horizon) { return horizon >= std::chrono::hours(1) && horizon <= std::chrono::days(14); }

    /// These two are like StationCourse's. `zone` is the hours by which the sun there is ahead of UTC.
    void start(Time time, double value);
    void add(Time time, double value, bool isBridged, double scale, double zone);

    /// Sets the inputs of the course too, since they count from the daily cycle.
    void describe(const StationCourse& course, double hoursAhead, double zone, StationFeatures& features) const;
    /// Starts to load what a report at about this time needs into the cache.
    void prefetch(Time time, double hoursAhead) const;

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_hours, m_dayMean, m_longMean, m_amplitude, m_alongCycle, m_cycleSquared, m_fromWeekLately,
                m_fromWeekForDays, m_grid, m_day, m_kindsOfDay, m_week);
    }

private:
    /// A mean for each hour of a period.
    template <std::size_t Hours>
    struct Cycle {
        static std::size_t slotOf(std::int64_t hour)
        {
            const std::int64_t rest = hour % std::int64_t{Hours};
            return static_cast<std::size_t>(rest < 0 ? rest + std::int64_t{Hours} : rest);
        }
        bool knows(GridTime time) const { return counts[slotOf(time.step)] > 0 && counts[slotOf(time.step + 1)] > 0; }
        double at(GridTime time) const;
        /// Once the hour has been seen twice, a value counts as no further from its mean than `leap`.
        void learn(std::int64_t hour, double value, double leap, std::uint8_t lookback);

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(counts, means);
        }

        std::array<std::uint8_t, Hours> counts = {};
        std::array<double, Hours> means = {};
    };

    void endHour(std::int64_t hour, double value, bool isBridged, double scale, double zone);
    double forKindOfDay(GridTime time, double zone) const;
    void describeLastDays(double hoursAhead, double perUnit, StationFeatures& features) const;
    bool describeWeek(GridTime then, double zone, double perUnit, StationFeatures& features) const;

    std::uint64_t m_hours = 0;
    double m_dayMean = 0;
    double m_longMean = 0;
    /// The mean size of the daily cycle.
    double m_amplitude = 0;
    /// Their ratio is the strength that the daily cycle has had lately.
    double m_alongCycle = 0;
    double m_cycleSquared = 0;
    /// The mean distance from what is usual for the hour of the week.
    double m_fromWeekLately = 0;
    double m_fromWeekForDays = 0;
    RegularGrid<64> m_grid;
    /// These count from the mean of the last 24 hours. The kinds are weekdays and weekends.
    Cycle<24> m_day;
    std::array<Cycle<24>, 2> m_kindsOfDay;
    Cycle<168> m_week;
};

} // namespace tidemark
