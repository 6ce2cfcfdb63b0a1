#pragma once

#include "engine/analysis/forecast/forecast.h"
#include "engine/analysis/forecast/forecast_interval.h"
#include "engine/analysis/forecast/forecast_model.h"

namespace tidemark {

/// Forecasts the fleet's median after every update. It works once in each tick of data time, and learns about once a
/// cell; within a tick its forecast is a straight line in the present median, so an update costs next to nothing.
class Forecaster {
public:
    /// Without a horizon it takes a round one that spans a few reports of a station.
    explicit Forecaster(std::optional<Duration> horizon);

    /// The clock never goes back. The median is NaN if nothing is held. `station` is the update's id.
    Forecast next(Time clock, float median, std::uint32_t station);

    ForecastStatus status() const;

    template <typename Archive>
    void fields(Archive& archive)
    {
        const Duration before = m_horizon;
        archive(m_horizon, m_firstClock, m_updates, m_stations);
        if (m_horizon != before) {
            archive.require(m_horizon >= Duration(ticksAhead));
            m_features = SeriesFeatures(tickLength());
        }
        archive(m_features, m_model, m_interval, m_score, m_tick, m_tickEnds, m_median, m_lastHeld, m_tamed,
                m_lastCellEnd, m_lastUpdated, m_largestStep, m_line);
        for (Open& open : m_open) {
            archive(open.made, open.sampled, open.scored, open.median, open.tamed, open.features, open.prediction,
                    open.forecast);
        }
    }

private:
    /// The predicted change for a median of `from`, and how it varies with the median.
    struct Line {
        double from = 0;
        double change = 0;
        double slope = 0;
        double radius = 0;
    };

    /// The forecast at the end of a tick, until its time has come.
    struct Open {
        bool made = false;
        /// It is among those that are learnt from.
        bool sampled = false;
        bool scored = false;
        float median = 0;
        float tamed = 0;
        Features features;
        ForecastModel::Prediction prediction;
        Forecast forecast;
    };

    Duration tickLength() const { return m_horizon / ticksAhead; }
    bool chooseHorizon(Time clock, std::uint32_t station);
    void moveTo(Time clock, float median);
    void endTick(bool hadUpdates);
    void settle(const Open& open);
    void tame();
    Forecast along(float median) const;
    bool isWarm() const;

    /// Zero until it has been chosen, from the three below.
    Duration m_horizon;
    Time m_firstClock;
    std::uint64_t m_updates = 0;
    std::uint64_t m_stations = 0;

    SeriesFeatures m_features;
    ForecastModel m_model;
    ForecastInterval m_interval;
    ForecastScore m_score;
    std::int64_t m_tick = 0;
    /// Time::min() until the first update.
    Time m_tickEnds = Time::min();
    float m_median = 0;
    /// It stands in for the median while nothing is held.
    float m_lastHeld = 0;
    /// The series that is learnt from: the median at the last tick's end, unless that leapt wildly.
    float m_tamed = 0;
    float m_lastCellEnd = 0;
    /// The latest tick that had updates, by the features' count.
    std::uint64_t m_lastUpdated = 0;
    double m_largestStep = 0;
    Line m_line;
    std::array<Open, ticksAhead> m_open;
};

} // namespace tidemark
