#include "engine/pipeline/index_stage.h"

#include "engine/formats/text/line_splitter.h"

#include <algorithm>

namespace tidemark {

IndexStage::IndexStage(const EngineSettings& settings, const Fleet& fleet, const Clock& clock)
    : m_fleet(fleet), m_clock(clock), m_userQuantiles(settings.quantiles.size()),
      m_index(settings.backend, settings.tuning,
              [this](bool stillOnGpu, const std::string& cause) { m_predictor.handleGpuFault(stillOnGpu, cause); }),
      m_predictor(decodeText, clock)
{
    // In a window the forecast can be turned on at any time, and that should not rebuild the index.
    const bool mayForecast = settings.snapshots || settings.prediction.forecast;
    useQuantiles(mayForecast ? withMedian(settings.quantiles) : settings.quantiles);
}

void IndexStage::useQuantiles(const Quantiles& quantiles)
{
    m_medianAt = medianAmong(quantiles).value_or(0);
    m_index.load(m_fleet, quantiles);
}

AppliedBatch IndexStage::apply(const AdmittedBatch& admitted)
{
    const Instant started = m_clock.now();
    m_predictor.schedule(admitted.steps);
    use([&](SortedIndex& index) { m_predictor.applyScheduled(index, admitted.batch, m_results); });
    const Instant answered = m_clock.now();
    separateMedians();
    return {admitted.steps, admitted.batch, m_results, started, answered, m_fleet, m_medians, m_predictor.values()};
}

/// Copies the medians out for the forecast, and leaves only the user's quantiles in the results.
void IndexStage::separateMedians()
{
    const std::size_t steps = m_results.counts.size();
    m_medians.resize(m_wantsMedians ? steps : 0);
    for (std::size_t i = 0; i < m_medians.size(); ++i) {
        m_medians[i] = m_results.quantiles(i).value(m_medianAt);
    }
    if (m_userQuantiles < m_results.width) {
        m_results.values.view().visit([&]<class Number>(std::span<const Number> all) {
            const std::span<Number> values = m_results.values.resize<Number>(all.size());
            for (std::size_t i = 1; i < steps; ++i) {
                std::copy_n(&values[i * m_results.width], m_userQuantiles, &values[i * m_userQuantiles]);
            }
            m_results.values.resize<Number>(steps * m_userQuantiles);
        });
        m_results.width = m_userQuantiles;
    }
}

ReadingBuffer IndexStage::load(const Fleet& fleet)
{
    ReadingBuffer quantiles = m_index.load(fleet, m_index.quantiles());
    quantiles.resize(m_userQuantiles, quantiles.width());
    m_predictor.restart();
    return quantiles;
}

void IndexStage::rebuild()
{
    m_index.load(m_fleet, m_index.quantiles());
    m_predictor.restartState();
}

void IndexStage::configure(const PredictionSettings& settings, Predictor::Start start)
{
    m_wantsMedians = settings.forecast;
    if (m_wantsMedians && !medianAmong(m_index.quantiles())) {
        useQuantiles(withMedian(m_index.quantiles()));
    }
    use([&](SortedIndex& index) {
        index.finish(); // Loading or unloading a predictor also waits for the index's kernels, but without a timeout.
        m_predictor.configure(settings, status().info, start);
    });
}

bool IndexStage::reloadPredictor()
{
    return use([this](SortedIndex& index) { return m_predictor.reload(index); });
}

void IndexStage::awaitGpu()
{
    if (status().info.onGpu) {
        use([](SortedIndex& index) { index.finish(); });
    }
}

MemoryUse IndexStage::measureMemory()
{
    return use([this](const SortedIndex& index) { return backend().memoryUse(index); });
}

} // namespace tidemark
