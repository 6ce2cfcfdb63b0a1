#pragma once

#include "engine/analysis/predictor/predictor_kernel.h"
#include "engine/core/clock.h"
#include "engine/core/results.h"

namespace tidemark {

/// What the index and the predictor have made of a batch. Reuse it, and it stops allocating.
struct IndexAnswer {
    std::vector<PredictorCall> calls;
    /// These are as in AppliedBatch, once IndexStage::separateMedians() has been called.
    Results results;
    Instant started;
    Instant answered;
    std::vector<double> medians;
    std::vector<double> predicted;
};

} // namespace tidemark
