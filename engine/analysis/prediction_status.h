#pragma once

#include "engine/analysis/forecast/forecast.h"
#include "engine/analysis/prediction_settings.h"
#include "engine/analysis/predictor/predictor_version.h"

namespace tidemark {

/// The time spent in the index and the predictor together, since the engine started.
struct UpdateWork {
    std::uint64_t batches = 0;
    /// Silent and warm-up steps count too.
    std::uint64_t updates = 0;
    Duration time{};
};

struct PredictionStatus {
    PredictionSettings settings;
    /// Empty if the forecast is off.
    std::optional<ForecastStatus> forecast;
    /// Each alert that a storm has grouped counts as one.
    std::uint64_t alerts = 0;
    /// The stations for which a check has alerted.
    std::uint32_t flagged = 0;
    /// The stations that have a flag raised, or are silent.
    std::uint32_t flaggedNow = 0;

    /// The outputs of the predictor's version that is running.
    std::vector<std::string> outputs;
    /// While no predictor is set and `outputs` come from a recording: those at any point of it.
    std::vector<std::string> recordedOutputs = {};
    /// Why the predictor's present file is not running, or which rule has lost its subject.
    std::string predictorError;
    /// How often the predictor's file has been found changed.
    std::uint64_t reloads = 0;
    /// The predictor has failed, and no longer runs. Its columns stay, with empty cells.
    bool predictorStopped = false;

    PredictorVersion running = {};
    /// Whether another version is on its way.
    bool compiling = false;
    UpdateWork work = {};
    /// The whole fleet's forecast for each variable that has a name.
    std::vector<std::pair<std::string, ForecastStatus>> forecastsOfVariables = {};
    /// Whether any station has had a position.
    bool hasLocations = false;
    /// Like `forecast` and those, for the stations' forecast.
    std::optional<ForecastStatus> stationForecast = std::nullopt;
    std::vector<std::pair<std::string, ForecastStatus>> stationForecastsOfVariables = {};
};

} // namespace tidemark
