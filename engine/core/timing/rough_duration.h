#pragma once

#include "engine/core/time.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace tidemark {

/// For an alert's message, such as "2.5 h".
inline std::string roughly(Duration duration)
{
    const double seconds = toSeconds(duration);
    for (const auto& [unit, name] : {std::pair{86400.0, "d"}, {3600.0, "h"}, {60.0, "min"}, {1.0, "s"}}) {
        if (seconds >= (unit > 1 ? 2 : 1) * unit) {
            return fmt::format("{:g} {}", std::round(seconds / unit * 10) / 10, name);
        }
    }
    return fmt::format("{:.3g} ms", seconds * 1000);
}

} // namespace tidemark
