#pragma once

#include "engine/core/precision.h"

#include <cmath>

namespace tidemark {

/// A float reading is below this exactly if it is below the limit.
inline float leastFloatNotBelow(double limit)
{
    const float nearest = narrowed(limit);
    return widened(nearest) < limit ? std::nextafter(nearest, HUGE_VALF) : nearest;
}

} // namespace tidemark
