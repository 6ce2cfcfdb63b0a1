#pragma once

#include "engine/core/step.h"

#include <span>

namespace tidemark {

/// Call it for each step of a loop. A batch's steps were last in another core's cache, and without this a loop that
/// does much for each of them would spend half its time waiting for them.
inline void prefetchAfter(std::span<const Step> steps, std::size_t i)
{
    constexpr std::size_t ahead = 24;
    constexpr std::size_t cacheLine = 64;
    static_assert(sizeof(Step) <= 2 * cacheLine);
    if (i + ahead < steps.size()) {
        const auto* const bytes = reinterpret_cast<const char*>(&steps[i + ahead]);
        __builtin_prefetch(bytes);
        __builtin_prefetch(bytes + cacheLine);
    }
}

/// The step whose station's state is to be prefetched now.
inline const Step& stepAhead(std::span<const Step> steps, std::size_t i, std::size_t ahead)
{
    return steps[std::min(i + ahead, steps.size() - 1)];
}

} // namespace tidemark
