#pragma once

#include <optional>
#include <string>

namespace tidemark {

/// Describes the version of a predictor that runs.
struct PredictorVersion {
    /// The std::hash of its text, as readPredictor() gave it. Empty if no version runs.
    std::optional<std::size_t> textHash;
    /// What the compiler said of it.
    std::string warnings;
    /// See PredictorKernel::way().
    std::string way;
};

} // namespace tidemark
