#pragma once

#include "engine/core/alert.h"

#include <algorithm>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tidemark {

/// What the forecast, the checks, the rules and the predictor have learnt up to some update, in serialised form.
struct AnalysisState {
    /// One key for each part of the state. It holds the part's name and version and every setting that the part
    /// depends on, and has no line breaks.
    std::vector<std::string> keys;
    std::string state;

    bool hasAll(const std::vector<std::string>& wanted) const
    {
        return std::ranges::all_of(wanted,
                                   [this](const std::string& key) { return std::ranges::count(keys, key) > 0; });
    }

    bool operator==(const AnalysisState&) const = default;
};

/// The names of a predictor's outputs in a recording. They are text from a file, and may be anything.
struct OutputNames {
    /// Those at one point of the recording.
    std::vector<std::string> present;
    /// Those at any point.
    std::vector<std::string> all;
    /// The longest expiry that the recorded run had, or nothing if at some time it had none.
    std::optional<Duration> longestExpiry;
};

/// What a recorded step carries in place of readings.
using Attachment = std::variant<Alert, AnalysisState, OutputNames>;

} // namespace tidemark
