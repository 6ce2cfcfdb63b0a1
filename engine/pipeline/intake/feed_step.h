#pragma once

#include "engine/core/step.h"

namespace tidemark {

/// A source's step as the feed holds it, at the start of its claim. `count` readings were kept.
inline Step feedStep(const SourceStep& step, std::uint32_t count, Instant since, const ReadingSummary& summary)
{
    return {.header = {step.station, 0, count},
            .kind = step.kind,
            .stampedOnArrival = step.stampedOnArrival,
            .hasLocation = step.location.has_value(),
            .order = step.order,
            .marks = step.marks,
            .time = step.time,
            .position = step.position,
            .correctedTime = step.correctedTime,
            .since = since,
            .summary = summary,
            .location = step.location.value_or(Location())};
}

} // namespace tidemark
