#pragma once

#include "engine/analysis/prediction_settings.h"
#include "engine/core/series/roster.h"
#include "engine/index/backend.h"

#include <limits>
#include <memory>

namespace tidemark {

struct EngineSettings {
    BackendChoice backend = BackendChoice::Auto;
    Quantiles quantiles = Quantiles::standard();
    /// Stations that are silent for longer are withdrawn.
    std::optional<Duration> expiry = std::nullopt;
    /// The most updates in one batch. It changes no result.
    std::size_t batchLimit = std::numeric_limits<std::size_t>::max();
    /// Whether to keep history and send snapshots, as the window needs. The user does not set it.
    bool snapshots = false;
    BackendTuning tuning = {};
    PredictionSettings prediction = {};
    /// Updates with a longer latency are counted.
    std::optional<Duration> deadline = std::nullopt;
    /// New stations that would take the process past this much host memory are refused.
    std::optional<std::size_t> memoryBytes = std::nullopt;
    Precision precision = Precision::Auto;
    /// The outputs in the recording that is about to be played, which the first rules may be on.
    std::vector<std::string> recordedOutputs = {};
    /// Several sources are about to be added, so the first must not be taken for the only one.
    bool expectsSeveralSources = false;
    /// The roster's file as the user named it, and what it holds. Null if there is none.
    std::string rosterFile = {};
    std::shared_ptr<const Roster> roster = nullptr;
    /// What rules and limits may call a variable that has no name: the one column that --value has chosen.
    std::string valueName = {};
};

} // namespace tidemark
