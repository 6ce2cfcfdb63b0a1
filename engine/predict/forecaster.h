#pragma once

#include "forecast.h"
#include "forecast_interval.h"
#include "forecast_model.h"

namespace tidemark {

/// Forecasts the fleet's median after every update. It learns once in each cell of data time, from the median at the
/// cell's end; within a cell its forecast is a straight line in the present median, so an update costs next to nothing.
class Forecaster {
public:
    /// Without a horizon it takes a round one that spans several reports of a station.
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
            archive.require(m_horizon >= Duration(cellsAhead));
            m_features = SeriesFeatures(cellLength());
        }
        archive(m_features, m_model, m_interval, m_score, m_cell, m_cellEnds, m_median, m_lastHeld, m_tamed,
                m_largestStep, m_line);
        for (Open& open : m_open) {
            archive(open.made, open.scored, open.median, open.tamed, open.features, open.prediction, open.forecast);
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

    /// The forecast at the end of a cell, until its time has come.
    struct Open {
        bool made = false;
        bool scored = false;
        float median = 0;
        float tamed = 0;
        Features features;
        ForecastModel::Prediction prediction;
        Forecast forecast;
    };

    Duration cellLength() const { return m_horizon / cellsAhead; }
    bool chooseHorizon(Time clock, std::uint32_t station);
    void moveTo(Time clock, float median);
    void endCell(bool hadUpdates);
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
    std::int64_t m_cell = 0;
    /// Time::min() until the first update.
    Time m_cellEnds = Time::min();
    float m_median = 0;
    /// It stands in for the median while nothing is held.
    float m_lastHeld = 0;
    /// The series that is learnt from: the median at the last cell's end, unless that leapt wildly.
    float m_tamed = 0;
    double m_largestStep = 0;
    Line m_line;
    std::array<Open, cellsAhead> m_open;
};

} // namespace tidemark
