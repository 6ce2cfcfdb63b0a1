#include "engine/pipeline/index_stage.h"

#include "engine/formats/text/line_splitter.h"

#include <algorithm>

namespace tidemark {

IndexStage::IndexStage(const EngineSettings& settings, const Channels& channels,
                       const std::function<void()>& awaitFleet, const Clock& clock)
    : m_channels(channels), m_clock(clock), m_userQuantiles(settings.quantiles.size()),
      m_index(settings.backend, settings.tuning, channels,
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
    m_index.load(quantiles);
}

void IndexStage::schedule(const RoutedBatch& batch) const
{
    for (ChannelPart* const part : batch.parts) {
        Channel& channel = *part->channel;
        m_predictor.schedule(channel.predictor, channel.isPredicted ? part->admitted.steps : std::span<const Step>(),
                             part->answer.calls);
    }
}

void IndexStage::apply(const Batch& batch, IndexAnswer& answer)
{
    answer.started = m_clock.now();
    use([&](IndexSet& indexes) {
        indexes.first().findStationMedians(m_wantsStationMedians);
        m_predictor.apply(std::array{PredictorHost::Work{m_channels.first().predictor, indexes.first(), batch,
                                                         answer.calls, answer.results, answer.predicted}});
    });
    answer.answered = m_clock.now();
    countWork(batch.updates.size(), answer.answered - answer.started);
}

void IndexStage::apply(const RoutedBatch& batch)
{
    if (batch.isPlain) {
        apply(batch.parts.front()->admitted.batch(), batch.parts.front()->answer);
        return;
    }
    const Instant started = m_clock.now();
    use([&](IndexSet& indexes) { applyParts(indexes, batch); });
    const Instant answered = m_clock.now();
    const std::size_t outputs = m_predictor.outputs().size();
    for (ChannelPart* const part : batch.parts) {
        IndexAnswer& answer = part->answer;
        answer.started = started;
        answer.answered = answered;
        if (!part->channel->isPredicted) {
            answer.predicted.assign(part->admitted.steps.size() * outputs, std::numeric_limits<double>::quiet_NaN());
        }
    }
    countWork(batch.steps(), answered - started);
}

/// The predictor comes last, because its state must not change before a fault that makes all this run again.
void IndexStage::applyParts(IndexSet& indexes, const RoutedBatch& batch)
{
    m_sharedParts.clear();
    m_predictedParts.clear();
    for (ChannelPart* const part : batch.parts) {
        Channel& channel = *part->channel;
        IndexAnswer& answer = part->answer;
        if (!channel.hasOwnIndex()) {
            m_sharedParts.push_back({channel.id, part->admitted.batch(), &answer.results});
            continue;
        }
        SortedIndex& index = indexes.ownOf(channel.id);
        index.findStationMedians(m_wantsStationMedians);
        if (channel.isPredicted && !part->admitted.steps.empty()) {
            m_predictedParts.push_back(
                {channel.predictor, index, part->admitted.batch(), answer.calls, answer.results, answer.predicted});
        } else {
            index.apply(part->admitted.batch(), answer.results);
            answer.predicted.clear();
        }
    }
    if (!m_sharedParts.empty()) {
        indexes.shared().findStationMedians(m_wantsStationMedians);
        indexes.shared().apply(m_sharedParts);
    }
    m_predictor.apply(m_predictedParts);
}

void IndexStage::countWork(std::size_t steps, Duration time)
{
    ++m_work.batches;
    m_work.updates += steps;
    m_work.time += time;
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

std::vector<ReadingBuffer> IndexStage::load()
{
    std::vector<ReadingBuffer> quantiles = m_index.load(m_index.quantiles());
    for (Channel& channel : m_channels.all()) {
        quantiles[channel.id].resize(m_userQuantiles, quantiles[channel.id].width());
        m_predictor.restart(channel.predictor);
    }
    return quantiles;
}

void IndexStage::rebuild(Channel& channel)
{
    if (channel.id == 0) {
        m_index.load(m_index.quantiles());
    } else {
        use([&channel](IndexSet& indexes) { indexes.load(channel); });
    }
    m_predictor.restartState(channel.predictor);
}

void IndexStage::configure(const PredictionSettings& settings, Predictor::Start start)
{
    m_wantsMedians = settings.forecast;
    m_wantsStationMedians = settings.checks || settings.stationForecast;
    if (m_wantsMedians && !medianAmong(m_index.quantiles())) {
        useQuantiles(withMedian(m_index.quantiles()));
    }
    const std::pair predictsOn(!settings.predictor.empty(), settings.predictOn);
    if (std::exchange(m_predictsOn, predictsOn) != predictsOn && m_channels.size() > 1) {
        m_index.load(m_index.quantiles());
    }
    use([&](IndexSet& indexes) {
        indexes.finish(); // Loading or unloading a predictor also waits for the index's kernels, but without a timeout.
        m_predictor.configure(settings, status().info, start);
    });
}

bool IndexStage::reloadPredictor()
{
    return use([this](IndexSet& indexes) {
        if (indexes.hasSeveralOwn()) { // A reload waits for only one of them.
            indexes.finish();
        }
        return m_predictor.reload(indexes.first());
    });
}

void IndexStage::awaitGpu()
{
    if (status().info.onGpu) {
        use([](IndexSet& indexes) { indexes.finish(); });
    }
}

void IndexStage::primeCaches()
{
    use([](IndexSet& indexes) { indexes.first().primeCaches(); });
}

MemoryUse IndexStage::measureMemory()
{
    return use([this](const IndexSet& indexes) { return backend().memoryUse(indexes.footprint()); });
}

} // namespace tidemark
