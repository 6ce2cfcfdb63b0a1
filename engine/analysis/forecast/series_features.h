#pragma once

#include "engine/core/time.h"

#include <array>
#include <cstdint>
#include <vector>

namespace tidemark {

/// The horizon is this many cells of time.
inline constexpr std::size_t cellsAhead = 6;
/// The series is kept in finer ticks, so that a forecast made within a cell looks back over whole cells too.
inline constexpr std::size_t ticksInACell = 12;
inline constexpr std::size_t ticksAhead = cellsAhead * ticksInACell;

enum class Feature : std::uint8_t {
    // How far the series has come over so many cells.
    Over1,
    Over2,
    Over3,
    Over6,
    Over12,
    OverADay,
    OverAWeek,
    // How far it is from its means.
    FromDayMean,
    FromLongMean,
    FromUsualForTheHour,
    // How it changed over the coming horizon on earlier days.
    Yesterday,
    LastWeek,
    UsualChange,
    /// To where it was a week before the time that is forecast.
    ToLastWeek,
    // These have no unit.
    DailySine,
    DailyCosine,
    HalfDailySine,
    HalfDailyCosine,
    One,
};
inline constexpr std::size_t featureCount = 19;

struct Features {
    std::array<double, featureCount> values = {};

    double& operator[](Feature feature) { return values[static_cast<std::size_t>(feature)]; }
    double operator[](Feature feature) const { return values[static_cast<std::size_t>(feature)]; }
};

/// A series' values at the ends of equal ticks of time, and what they say about the change that is to come.
/// What needs a day or a week stays zero if the ticks are too short or too long for it.
class SeriesFeatures {
public:
    SeriesFeatures() = default;
    explicit SeriesFeatures(Duration tick);

    /// Ends a tick. Tick n ends n ticks after the epoch. One long after an update teaches nothing about the time of
    /// day.
    void add(std::int64_t tick, double value, bool fresh);
    /// Of the tick after the last one added, if it were to end with this value. They are linear in it.
    Features at(std::int64_t tick, double value) const;

    std::uint64_t ticks() const { return m_ticks; }
    /// After so many equal values, more of them change nothing that it looks back on.
    std::size_t reach() const { return m_past.size(); }

    /// It must have been made with the same tick.
    template <typename Archive>
    void fields(Archive& archive)
    {
        const std::size_t past = m_past.size();
        const std::size_t hours = m_hours.size();
        archive(m_past, m_hours, m_ticks, m_longMean, m_recentSum, m_meanOfUsualChanges);
        archive.require(m_past.size() == past && m_hours.size() == hours);
    }

private:
    /// A part of the day.
    struct Hour {
        /// Above the mean of the day before.
        double level = 0;
        /// Over the horizon from here.
        double change = 0;
        std::uint64_t levels = 0;
        std::uint64_t changes = 0;
    };

    /// Before the next tick to be added. It goes no further back than the first.
    double back(std::size_t ticks) const;
    double shareOfDay(std::int64_t tick) const;
    std::size_t hourOf(std::int64_t tick) const;
    double dayMeanWith(double value) const;
    void learnTimeOfDay(std::int64_t tick, double value);

    Duration m_tick{1};
    /// In ticks, or 0. They are the fewest whole days and weeks that are as long as the horizon.
    std::size_t m_day = 0;
    std::size_t m_week = 0;
    std::size_t m_meanOver = 0;

    /// A ring.
    std::vector<float> m_past;
    std::vector<Hour> m_hours;
    std::uint64_t m_ticks = 0;
    double m_longMean = 0;
    /// Of the last m_meanOver - 1.
    double m_recentSum = 0;
    double m_meanOfUsualChanges = 0;
};

} // namespace tidemark
