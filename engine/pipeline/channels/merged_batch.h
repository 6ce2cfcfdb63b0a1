#pragma once

#include "engine/pipeline/channels/routed_batch.h"

namespace tidemark {

/// The parts of a batch as one again, for the outputs. Reuse it, and it stops allocating.
class MergedBatch {
public:
    /// Takes the steps alone.
    void mergeSteps(const RoutedBatch& batch);
    /// Takes everything. The batch has at least one part, and has been through the analysis.
    void merge(const RoutedBatch& batch);

    std::span<const Step> steps() const { return m_steps; }
    AppliedBatch applied(const RoutedBatch& batch, SourceId source) const;

private:
    void mergeResults(const RoutedBatch& batch);
    void mergeFindings(const RoutedBatch& batch);

    std::vector<Step> m_steps;
    std::vector<UpdateHeader> m_headers;
    std::vector<StepPlace> m_places;
    Results m_results;
    std::vector<double> m_predicted;
    std::vector<double> m_values;
    std::vector<std::pair<std::size_t, Alert>> m_alerts;
};

} // namespace tidemark
