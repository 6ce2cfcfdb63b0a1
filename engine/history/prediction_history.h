#pragma once

#include "engine/fleet/applied_batch.h"
#include "engine/history/snapshot.h"

#include <deque>

namespace tidemark {

/// The history of the forecast and the predictor's outputs, and the alerts that the window has not received yet.
class PredictionHistory {
public:
    /// Plots the steps from number `first` on. Starts a plot over if its columns or its horizon have changed.
    void add(const AppliedBatch& applied, std::size_t first);
    void add(const Alert& alert);
    /// Clears the plots, but keeps the alerts.
    void clear();
    void dropAlerts();

    void fillSnapshot(Snapshot& snapshot);

private:
    std::optional<Duration> m_horizon;
    std::vector<std::string> m_outputs;
    PredictionPlots m_plots;
    /// These three are scratch space for add(), kept to avoid allocations.
    std::vector<Timeline::Row> m_medianRows;
    std::vector<Timeline::Row> m_forecastRows;
    std::vector<Timeline::Row> m_outputRows;
    std::deque<Alert> m_newAlerts;
    bool m_alertsDropped = false;
};

} // namespace tidemark
