#pragma once

#include "engine/core/readings.h"

namespace tidemark {

/// Says in which width a source's updates go into its feed.
struct FeedWidth {
    Precision precision = Precision::Auto;
    /// A batch has one width. So once the index is or will be wide, every update is widened, and batches stay long.
    bool widensAll = false;

    Width of(Readings readings) const
    {
        if (precision != Precision::Auto) {
            return precision == Precision::Double ? Width::Wide : Width::Narrow;
        }
        return widensAll || (readings.isWide() && !readings.fitFloats()) ? Width::Wide : Width::Narrow;
    }
};

} // namespace tidemark
