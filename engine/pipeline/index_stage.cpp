#include "engine/pipeline/index_stage.h"

#include "engine/formats/text/line_splitter.h"

#include <algorithm>

namespace tidemark {

IndexStage::IndexStage(const EngineSettings& settings, const Fleet& fleet, const std::function<void()>& awaitFleet,
                       const Clock& clock)
    : m_fleet(fleet), m_clock(clock), m_userQuantiles(settings.quantiles.size()),
      m_index(settings.backend, settings.tuning,
              [this, awaitFleet](bool stillOnGpu) {
                  awaitFleet();
                  if (!stillOnGpu) {
                      m_predictor.moveToCpu();
                  }
              }),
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

void IndexStage::apply(const Batch& batch, IndexAnswer& answer)
{
    answer.started = m_clock.now();
    use([&](SortedIndex& index) {
        index.findStationMedians(m_wantsStationMedians);
        m_predictor.apply(index, batch, answer.calls, answer.results, answer.predicted);
    });
    answer.answered = m_clock.now();
    ++m_work.batches;
    m_work.updates += batch.updates.size();
    m_work.time += answer.answered - answer.started;
}

void IndexStage::separateMedians(IndexAnswer& answer) const
{
    Results& results = answer.results;
    const std::size_t steps = results.counts.size();
    answer.medians.resize(m_wantsMedians ? steps : 0);
    for (std::size_t i = 0; i < answer.medians.size(); ++i) {
        answer.medians[i] = results.quantiles(i).value(m_medianAt);
    }
    if (m_userQuantiles < results.width) {
        results.values.view().visit([&]<class Number>(std::span<const Number> all) {
            const std::span<Number> values = results.values.resize<Number>(all.size());
            for (std::size_t i = 1; i < steps; ++i) {
                std::copy_n(&values[i * results.width], m_userQuantiles, &values[i * m_userQuantiles]);
            }
            results.values.resize<Number>(steps * m_userQuantiles);
        });
        results.width = m_userQuantiles;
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
    m_wantsStationMedians = settings.checks;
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

void IndexStage::primeCaches()
{
    use([](SortedIndex& index) { index.primeCaches(); });
}

MemoryUse IndexStage::measureMemory()
{
    return use([this](const SortedIndex& index) { return backend().memoryUse(index.footprint()); });
}

} // namespace tidemark
