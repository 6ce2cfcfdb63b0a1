#include "engine/history/prediction_history.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tidemark {
namespace {

constexpr std::size_t buckets = 1000;

} // namespace

void PredictionHistory::add(const AppliedBatch& applied, std::size_t first)
{
    const std::optional<Duration> horizon = applied.findings.horizon;
    const std::span<const std::string> outputs = applied.findings.columns.last(applied.findings.predictorColumns);
    if (horizon != m_horizon) {
        m_horizon = horizon;
        m_plots.median = {1, buckets};
        m_plots.forecasts = {forecastColumns.size(), buckets};
    }
    if (!std::ranges::equal(outputs, m_outputs)) {
        m_outputs.assign(outputs.begin(), outputs.end());
        m_plots.outputs = {outputs.size(), buckets};
    }
    m_medianRows.clear();
    m_forecastRows.clear();
    m_outputRows.clear();
    for (std::size_t i = first; i < applied.steps.size(); ++i) {
        const Step& step = applied.steps[i];
        const std::span<const double> row = applied.findings.row(i);
        if (horizon && step.isUpdateOrWarmUp()) {
            m_medianRows.emplace_back(step.clock, applied.medians.subspan(i, 1));
            m_forecastRows.emplace_back(laterBy(step.clock, *horizon), row.first(forecastColumns.size()));
        }
        if (std::ranges::any_of(row.last(outputs.size()), [](double value) { return !std::isnan(value); })) {
            m_outputRows.emplace_back(step.clock, row.last(outputs.size()));
        }
    }
    m_plots.median.addRows(m_medianRows, applied.answered);
    m_plots.forecasts.addRows(m_forecastRows, applied.answered);
    m_plots.outputs.addRows(m_outputRows, applied.answered);
    for (const auto& [step, alert] : applied.findings.alerts) {
        add(alert);
    }
}

void PredictionHistory::add(const Alert& alert)
{
    if (m_newAlerts.size() == mostAlertsListed) {
        m_newAlerts.pop_front();
    }
    m_newAlerts.push_back(alert);
}

void PredictionHistory::clear()
{
    m_horizon.reset();
    m_outputs.clear();
    m_plots = {};
}

void PredictionHistory::dropAlerts()
{
    m_newAlerts.clear();
    m_alertsDropped = true;
}

void PredictionHistory::fillSnapshot(Snapshot& snapshot)
{
    snapshot.predictionPlots = m_plots;
    snapshot.alertsDropped = std::exchange(m_alertsDropped, false);
    snapshot.newAlerts.assign(std::move_iterator(m_newAlerts.begin()), std::move_iterator(m_newAlerts.end()));
    m_newAlerts.clear();
}

} // namespace tidemark
