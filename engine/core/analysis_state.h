#pragma once

#include "engine/core/alert.h"

#include <algorithm>
#include <string>
#include <variant>
#include <vector>

namespace tidemark {

/// What the forecast, the checks and the rules have learnt up to some update, in serialised form.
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

/// What a recorded step carries in place of readings.
using Attachment = std::variant<Alert, AnalysisState>;

} // namespace tidemark
