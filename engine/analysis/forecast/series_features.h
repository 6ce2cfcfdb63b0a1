#pragma once

#include "engine/analysis/damaged_state.h"
#include "engine/core/time.h"

#include <array>
#include <cstdint>
#include <vector>

namespace tidemark {

/// The horizon is divided into this many cells.
inline constexpr std::size_t cellsAhead = 6;
/// The series is kept in finer ticks, so that a forecast made within a cell looks back over whole cells too.
inline constexpr std::size_t ticksInACell = 12;
inline constexpr std::size_t ticksAhead = cellsAhead * ticksInACell;

enum class Feature : std::uint8_t {
    // The change over the last 1, 2, 3, 6 or 12 cells, day or week.
    Over1,
    Over2,
    Over3,
    Over6,
    Over12,
    OverADay,
    OverAWeek,
    // The distance from the series' means.
    FromDayMean,
    FromLongMean,
    FromUsualForTheHour,
    // The change over the coming horizon on earlier days.
    Yesterday,
    LastWeek,
    UsualChange,
    /// The distance to the value of a week before the time that is forecast.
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

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(values);
    }
};

/// Keeps a series' values at the ends of equal ticks of time, and derives the model's features from them. Features that
/// need a day or a week stay zero if the ticks are too short or too long for that period.
class SeriesFeatures {
public:
    SeriesFeatures() = default;
    explicit SeriesFeatures(Duration tick);

    /// Adds the value at the end of a tick. Tick n ends n ticks after the epoch. A value that is not `fresh`, because
    /// the last update was long ago, is left out of the daily pattern.
    void add(std::int64_t tick, double value, bool fresh);
    /// Returns the features that the next tick would have if it ended with this value. They are linear in the value.
    Features at(std::int64_t tick, double value) const;

    std::uint64_t ticks() const { return m_ticks; }
    /// After this many equal values, adding more of them changes none of the kept values.
    std::size_t ticksKept() const { return m_past.size(); }

    /// A state can be loaded only into an object that was made with the same tick.
    template <typename Archive>
    void serialize(Archive& archive)
    {
        const std::size_t pastCount = m_past.size();
        const std::size_t slotCount = m_slots.size();
        if (std::vector<float> narrow; isVersion1(archive)) {
            archive(narrow);
            m_past.assign(narrow.begin(), narrow.end());
        } else {
            archive(m_past);
        }
        archive(m_slots, m_ticks, m_longMean, m_recentSum, m_meanOfUsualChanges);
        if (m_past.size() != pastCount || m_slots.size() != slotCount) {
            throw DamagedState();
        }
    }

private:
    /// What is usual in one part of the day.
    struct DaySlot {
        /// The distance above the mean of the last day.
        double level = 0;
        /// The change over the horizon that starts in this slot.
        double change = 0;
        std::uint64_t levels = 0;
        std::uint64_t changes = 0;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(level, change, levels, changes);
        }
    };

    /// Returns the value from this many ticks before the next one, or the first value if there are not that many.
    double valueAgo(std::size_t ticks) const;
    double shareOfDay(std::int64_t tick) const;
    std::size_t slotOf(std::int64_t tick) const;
    double dayMeanWith(double value) const;
    void learnTimeOfDay(std::int64_t tick, double value);

    Duration m_tick{1};
    /// The fewest whole days and weeks that are as long as the horizon, in ticks; 0 if the period is not used.
    std::size_t m_day = 0;
    std::size_t m_week = 0;
    std::size_t m_meanTicks = 0;

    /// A ring buffer of the latest values.
    std::vector<double> m_past;
    std::vector<DaySlot> m_slots;
    std::uint64_t m_ticks = 0;
    double m_longMean = 0;
    /// The sum of the last m_meanTicks - 1 values.
    double m_recentSum = 0;
    double m_meanOfUsualChanges = 0;
};

} // namespace tidemark
