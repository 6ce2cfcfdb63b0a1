#include "engine/history/prediction_history.h"

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

constexpr std::size_t predictionBuckets = 1000;

} // namespace

void PredictionHistory::add(const AppliedBatch& applied, std::size_t first)
{
    const std::optional<Duration> horizon = applied.findings.horizon;
    const std::span<const std::string> outputs = applied.findings.columns.last(applied.findings.predictorColumns);
    const std::size_t buckets = thinned(predictionBuckets, m_thinning);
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
}

void PredictionHistory::clear()
{
    m_horizon.reset();
    m_outputs.clear();
    m_plots = {};
}

void PredictionHistory::setThinning(std::size_t thinning, Instant now)
{
    m_thinning = thinning;
    for (Timeline* const plot : {&m_plots.median, &m_plots.forecasts, &m_plots.outputs}) {
        plot->setCapacity(thinned(predictionBuckets, thinning), now);
    }
}

} // namespace tidemark
