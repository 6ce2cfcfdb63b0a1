#pragma once

#include "fleet.h"
#include "instant.h"
#include "reading_summary.h"

namespace tidemark {

/// One change to the index: an update, or a silent step, which has no result of its own.
struct Step {
    bool isUpdate = true;
    Time time;
    /// After this step.
    Time clock;
    Instant since;
    ReadingSummary summary;
};

/// `steps`, `batch.updates` and `results` run in parallel. All of it is valid during the call that passes it.
struct AppliedBatch {
    std::span<const Step> steps;
    Batch batch;
    const Results& results;
    /// When the index took the batch, and when the results were on the host.
    Instant started;
    Instant answered;
    const Fleet& fleet;
};

/// Sees every batch, on the engine thread. One that blocks holds up the engine, and through it the sources.
class BatchObserver {
public:
    virtual ~BatchObserver() = default;

    virtual void applied(const AppliedBatch& applied) = 0;
    /// The engine has gone over to this state, in which stations may have other ids.
    virtual void restored(const Fleet& fleet) = 0;
};

} // namespace tidemark
