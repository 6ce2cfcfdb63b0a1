#pragma once

#include "engine/fleet/applied_batch.h"
#include "engine/history/snapshot.h"

#include <deque>

namespace tidemark {

/// What the plots of the forecast and the predictor look back on, and the alerts that the window has yet to get.
class PredictionHistory {
public:
    /// Starts a plot over if its columns or its horizon are not as they were.
    void add(const AppliedBatch& applied);
    void add(const Alert& alert);
    /// The alerts stay.
    void clear();
    void dropAlerts();

    void describe(Snapshot& snapshot);

private:
    std::optional<Duration> m_horizon;
    std::vector<std::string> m_outputs;
    PredictionPlots m_plots;
    /// These three are valid only within add(), and kept for their room.
    std::vector<Timeline::Row> m_medianRows;
    std::vector<Timeline::Row> m_forecastRows;
    std::vector<Timeline::Row> m_outputRows;
    std::deque<Alert> m_newAlerts;
    bool m_alertsDropped = false;
};

} // namespace tidemark
