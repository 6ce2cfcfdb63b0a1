#pragma once

#include "engine/core/precision.h"

#include <optional>
#include <string>

namespace tidemark {

/// What a predictor is like, which decides how it is run on the GPU.
struct PredictorTraits {
    /// As TIDEMARK_OUTPUTS lists them.
    std::string outputNames;
    std::size_t rowBytes = 0;
    Width outputWidth = Width::Narrow;
    /// 0 if it has no members.
    std::size_t stateBytes = 0;
    /// 0 if it has no measure().
    std::size_t measuredBytes = 0;
    bool scans = false;
    /// Whether it uses Fleet::sum(), and whether a reduction over all readings.
    bool sums = false;
    bool walks = false;
    /// Whether it looks at the update's own readings.
    bool readsUpdate = false;
    /// It can run within a batch pass. There many threads run it alike, and a run may be broken off and repeated. So it
    /// must change nothing but its members and its outputs, and must not tell one thread from another.
    bool suitsPass = false;
    /// It may change variables of the user's that are not members, and that outlast a kernel.
    bool hasOtherVariables = false;

    std::size_t outputCount() const;
};

/// Reads the PTX of a predictor that was compiled against sorted_runs.cuh. Returns nothing if the notes are missing.
std::optional<PredictorTraits> traitsIn(std::string_view ptx);

} // namespace tidemark
