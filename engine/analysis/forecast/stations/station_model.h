#pragma once

#include "engine/analysis/forecast/forecast.h"
#include "engine/analysis/forecast/stations/observation.h"
#include "engine/analysis/forecast/stations/pooled_model.h"
#include "engine/analysis/forecast/stations/station_course.h"

#include <utility>

namespace tidemark {

/// A forecast that is kept until its outcome is known.
struct KeptForecast {
    /// The pooled model learns only from some.
    struct Sample {
        StationFeatures features;
        PooledModel::Prediction prediction;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(features, prediction);
        }
    };

    /// The value that it was made from.
    StationValue from;
    double scale = 0;
    /// The inputs of the station's own regression. The last is the pooled model's prediction.
    std::array<float, stationsOwnInputs + 1> inputs = {};
    /// The change that both together predict, in the station's scale.
    double predicted = 0;
    /// As much of that as was trusted, in the readings' unit.
    double change = 0;
    /// Half the width of the interval.
    double radius = 0;
    /// As it was given out. It is empty while the model warms up.
    Forecast given;
    OptionalBox<Sample> sample;

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(from, scale, inputs, predicted, change, radius, given, sample);
    }
};

/// One station's forecasts that are waiting for their outcomes, and what it has learnt from the earlier ones.
class StationModel {
public:
    /// What a kept forecast was for.
    struct Outcome {
        StationValue value;
        /// It is a report from near the time that was forecast, and not a value between two reports.
        bool isReport = false;
    };
    using Inputs = std::array<float, stationsOwnInputs + 1>;

    /// Calls `settle(const KeptForecast&, const Outcome&)` for each forecast that this report brings to an end.
    void settleDue(const Observation& seen, const auto& settle)
    {
        if (!seen.knowsScale) {
            *this = {};
        }
        for (; m_keptCount > 0 && isDue(oldest(), seen); dropOldest()) {
            if (const std::optional<Outcome> outcome = outcomeOf(oldest(), seen)) {
                settle(std::as_const(oldest()), *outcome);
            }
        }
    }

    /// What the station's own regression adds to the pooled model's prediction.
    double correctionFor(const Inputs& inputs) const { return decltype(m_own)::predict(m_coefficients, inputs); }
    /// The pooled model's, in the station's scale.
    double lastError() const { return m_lastError; }
    /// The mean size of its errors for forecasts made at that time of day.
    double expectedErrorAt(Time time, double scale) const;

    void keep(KeptForecast forecast);
    /// `error` is as for lastError().
    void learnCorrection(const KeptForecast& kept, double error, double weight);
    void learnError(const KeptForecast& kept, double error);

    /// The second needs what the first has loaded.
    void prefetch() const;
    void prefetchKept() const;

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_coefficients, m_corrections, m_lastError, m_usualError, m_errors, m_errorByPartOfDay, m_firstKept,
                m_keptCount, m_own, m_kept);
    }

private:
    static constexpr std::size_t partsOfADay = 8;

    KeptForecast& oldest() { return m_kept[m_firstKept % m_kept.size()]; }
    void dropOldest();
    static bool isDue(const KeptForecast& kept, const Observation& seen);
    static std::optional<Outcome> outcomeOf(const KeptForecast& kept, const Observation& seen);
    static std::size_t partOfDayAt(Time time);

    Inputs m_coefficients = {};
    /// How many samples its own regression has had.
    std::uint64_t m_corrections = 0;
    double m_lastError = 0;
    double m_usualError = 0;
    std::uint64_t m_errors = 0;
    /// As a share of the usual error.
    std::array<float, partsOfADay> m_errorByPartOfDay = {1, 1, 1, 1, 1, 1, 1, 1};
    std::uint8_t m_firstKept = 0;
    std::uint8_t m_keptCount = 0;
    NormalEquations<stationsOwnInputs + 1> m_own;
    /// A ring, with room for one from each cell that a horizon touches.
    std::array<KeptForecast, StationCourse::cellsAhead + 1> m_kept;
};

} // namespace tidemark
