#pragma once

#include "engine/analysis/forecast/forecast.h"
#include "engine/analysis/prediction_settings.h"

namespace tidemark {

struct PredictionStatus {
    PredictionSettings settings;
    /// Nothing if it is off.
    std::optional<ForecastStatus> forecast;
    /// A storm counts as all that it has grouped.
    std::uint64_t alerts = 0;
    /// The stations for which a check has alerted.
    std::uint32_t flagged = 0;

    /// Of the version of the predictor that runs.
    std::vector<std::string> outputs;
    /// Why its file as it stands does not run, or which rule has lost its subject.
    std::string predictorError;
    /// How often its file has been found changed.
    std::uint64_t reloads = 0;
    /// The GPU has failed under it. Its outputs stay, and are empty.
    bool predictorStopped = false;
};

} // namespace tidemark
