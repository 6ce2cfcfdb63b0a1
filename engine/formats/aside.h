#pragma once

#include "alert.h"

#include <algorithm>
#include <variant>

namespace tidemark {

/// What the forecast, the checks and the rules have learnt up to some update.
struct Memory {
    /// One for each part of the state: its name, its version, and all settings that it depends on. No line breaks.
    std::vector<std::string> keys;
    std::string state;

    bool hasAll(const std::vector<std::string>& wanted) const
    {
        return std::ranges::all_of(wanted,
                                   [this](const std::string& key) { return std::ranges::count(keys, key) > 0; });
    }

    bool operator==(const Memory&) const = default;
};

/// What a recording holds between its updates, besides readings.
using Aside = std::variant<Alert, Memory>;

} // namespace tidemark
