#pragma once

#include "engine/analysis/forecast/forecast.h"
#include "engine/analysis/prediction_settings.h"

namespace tidemark {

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
    /// Why the predictor's present file is not running, or which rule has lost its subject.
    std::string predictorError;
    /// How often the predictor's file has been found changed.
    std::uint64_t reloads = 0;
    /// The GPU has failed, so the predictor no longer runs. Its columns stay, with empty cells.
    bool predictorStopped = false;
};

} // namespace tidemark
