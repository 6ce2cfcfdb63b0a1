#pragma once

#include "engine/analysis/damaged_state.h"
#include "engine/analysis/forecast/forecast.h"
#include "engine/analysis/forecast/forecast_interval.h"
#include "engine/analysis/forecast/forecast_model.h"
#include "engine/analysis/forecast/horizon_choice.h"
#include "engine/analysis/forecast/second_opinion.h"

namespace tidemark {

/// Forecasts the fleet's median after every update. The model is evaluated once a tick and learns about once a cell.
/// Within a tick the forecast is linear in the present median, so an update costs only a few multiplications.
/// Its numbers are rounded to float32 until a median needs more digits.
class Forecaster {
public:
    /// Without a horizon, it chooses a round one that spans a few reports of a station.
    explicit Forecaster(std::optional<Duration> horizon);

    /// The clock must not go back. The median is NaN if no readings are held. `station` is the update's station.
    /// `byStations` is the change that the stations' own forecasts expect over this horizon, or NaN.
    Forecast next(Time clock, double median, std::uint32_t station, double byStations = NAN);
    /// Zero until it has been chosen.
    Duration horizon() const { return m_horizon; }

    /// The forecast from a median that does not last, and so is not learnt from.
    Forecast peek(double median) const;

    ForecastStatus status() const;

    template <typename Archive>
    void serialize(Archive& archive)
    {
        const Duration before = m_horizon;
        archive(m_horizon, m_choice);
        if (m_horizon != before) {
            if (m_horizon < Duration(ticksAhead)) {
                throw DamagedState();
            }
            m_features = SeriesFeatures(tickLength());
        }
        archive(m_features, m_model, m_interval, m_score, m_tick, m_tickEnds, SavedNumber{m_median},
                SavedNumber{m_lastKnownMedian}, SavedNumber{m_clipped}, SavedNumber{m_lastCellEnd}, m_lastUpdated,
                m_largestChange, m_line, m_pending);
        if (!isVersion1(archive)) {
            archive(m_wide, m_byStations, m_opinion);
        }
    }

private:
    /// The predicted change for a median of `from`, and how it varies with the median.
    struct Line {
        double from = 0;
        double change = 0;
        double slope = 0;
        double radius = 0;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(from, change, slope, radius);
        }
    };

    /// The forecast made at the end of a tick. It is kept for one horizon, until its outcome is known.
    struct PendingForecast {
        bool made = false;
        /// Whether the model will learn from it.
        bool sampled = false;
        bool scored = false;
        double median = 0;
        double clipped = 0;
        Features features;
        ForecastModel::Prediction prediction;
        Forecast forecast;
        double byStations = NAN;
        /// What that has added to the predicted change.
        double correction = 0;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(made, sampled, scored, SavedNumber{median}, SavedNumber{clipped}, features, prediction, forecast);
            if (!isVersion1(archive)) {
                archive(byStations, correction);
            }
        }
    };

    Duration tickLength() const { return m_horizon / ticksAhead; }
    bool chooseHorizon(Time clock, std::uint32_t station);
    void moveTo(Time clock, double median);
    void endTick(bool hadUpdates);
    void settle(const PendingForecast& pending);
    void clipMedian();
    Forecast forecastFor(double median, bool isWide) const;
    Forecast shownFor(double median, bool isWide) const;
    bool isReady() const;

    Duration m_horizon;
    HorizonChoice m_choice;

    SeriesFeatures m_features;
    ForecastModel m_model;
    ForecastInterval m_interval;
    ForecastScore m_score;
    std::int64_t m_tick = 0;
    /// Time::min() until the first update.
    Time m_tickEnds = Time::min();
    bool m_wide = false;
    /// Unless m_wide, this and the other medians are float32 readings after a cast, and not widened ones.
    double m_median = 0;
    /// This stands in for the median while no readings are held.
    double m_lastKnownMedian = 0;
    /// The series that the model learns from: the median at the last tick's end, with wild leaps clipped.
    double m_clipped = 0;
    double m_lastCellEnd = 0;
    /// The latest tick that had updates, as SeriesFeatures::ticks() counts them.
    std::uint64_t m_lastUpdated = 0;
    double m_largestChange = 0;
    Line m_line;
    /// As of the last update.
    double m_byStations = NAN;
    SecondOpinion m_opinion;
    std::array<PendingForecast, ticksAhead> m_pending;
};

} // namespace tidemark
