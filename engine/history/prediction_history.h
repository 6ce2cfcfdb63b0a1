#pragma once

#include "engine/fleet/applied_batch.h"
#include "engine/history/snapshot.h"

namespace tidemark {

/// The history of one channel's forecast and of the predictor's outputs.
class PredictionHistory {
public:
    /// Plots the steps from number `first` on. Starts a plot over if its columns or its horizon have changed.
    void add(const AppliedBatch& applied, std::size_t first);
    void clear();
    /// See thinned().
    void setThinning(std::size_t thinning, Instant now);
    std::size_t bytes() const { return m_plots.median.bytes() + m_plots.forecasts.bytes() + m_plots.outputs.bytes(); }

    const PredictionPlots& plots() const { return m_plots; }

private:
    std::size_t m_thinning = 1;
    std::optional<Duration> m_horizon;
    std::vector<std::string> m_outputs;
    PredictionPlots m_plots;
    /// These three are scratch space for add(), kept to avoid allocations.
    std::vector<Timeline::Row> m_medianRows;
    std::vector<Timeline::Row> m_forecastRows;
    std::vector<Timeline::Row> m_outputRows;
};

} // namespace tidemark
