#pragma once

#include "engine/analysis/analysis.h"
#include "engine/pipeline/index_stage.h"
#include "engine/pipeline/source_runner.h"

namespace tidemark {

/// A batch on its way through the stages, with what each has made of it. Its readings stay in the source's feed until
/// the last stage is done. It is then used for another batch, so a steady stream allocates nothing.
struct BatchInFlight {
    SourceRunner* source = nullptr;
    std::span<const Step> arrived;
    /// How many steps the feed had carried before those.
    std::uint64_t stepsBefore = 0;
    /// How many steps were waiting in the feed.
    std::size_t queued = 0;

    AdmittedBatch admitted;
    IndexAnswer answer;
    Examination examination;

    /// As far as the stages have got.
    AppliedBatch applied() const
    {
        return {.steps = admitted.steps,
                .batch = admitted.batch(),
                .results = answer.results,
                .started = answer.started,
                .answered = answer.answered,
                .fleet = admitted.fleet,
                .medians = answer.medians,
                .predicted = answer.predicted,
                .findings = examination.findings,
                .source = source->id()};
    }
};

} // namespace tidemark
