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
    /// A silent step that the forecast and the checks take as an update; see StepKind::Recalled.
    bool recalled = false;
};

/// What the forecast, the checks, the rules and the user's predictor have made of a batch.
struct Findings {
    /// Those that follow the quantiles.
    std::vector<std::string> columns;
    /// A row for each step; NaN is an empty cell.
    std::vector<float> values;
    /// Each with the step that it follows.
    std::vector<std::pair<std::size_t, Alert>> alerts;

    std::span<const float> row(std::size_t step) const
    {
        return std::span(values).subspan(step * columns.size(), columns.size());
    }
};

inline const Findings noFindings;

/// `steps`, `batch.updates` and `results` run in parallel. All of it is valid during the call that passes it.
struct AppliedBatch {
    std::span<const Step> steps;
    Batch batch;
    const Results& results;
    /// When the index took the batch, and when the results were on the host.
    Instant started;
    Instant answered;
    const Fleet& fleet;
    const Findings& findings = noFindings;
};

/// Sees every batch, on the engine thread. One that blocks holds up the engine, and through it the sources.
class BatchObserver {
public:
    virtual ~BatchObserver() = default;

    virtual void applied(const AppliedBatch& applied) = 0;
    /// The engine has gone over to this state, in which stations may have other ids.
    virtual void restored(const Fleet& fleet) = 0;
    /// For an alert that comes between batches: by the wall clock, from a recording, or at the end of the input.
    virtual void alerted(const Alert& /*alert*/) {}
};

} // namespace tidemark
