#pragma once

#include "engine/analysis/prediction_status.h"
#include "engine/analysis/predictor/predictor_host.h"
#include "engine/pipeline/channels/routed_batch.h"
#include "engine/pipeline/durable_index.h"
#include "engine/settings/engine_settings.h"

namespace tidemark {

/// The second stage: the index and the user's predictor. Every use of the GPU goes through it.
class IndexStage {
public:
    /// Throws GpuError if the backend cannot be opened. The fleets are what the index is rebuilt from after a fault,
    /// and `awaitFleet` returns when they have kept all that the index has applied, and no other thread is changing
    /// them.
    IndexStage(const EngineSettings& settings, const Channels& channels, const std::function<void()>& awaitFleet,
               const Clock& clock);

    /// Call it right after admission, while the steps are in that thread's cache. See PredictorHost::schedule().
    void schedule(const RoutedBatch& batch) const;
    /// For steps of channel 0.
    void apply(const Batch& batch, IndexAnswer& answer);
    void apply(const RoutedBatch& batch);
    /// Copies the medians out for the forecast, and leaves only the user's quantiles in the results. It may be called
    /// on another thread, during apply().
    void separateMedians(IndexAnswer& answer) const;
    /// Fills new indexes from the fleets, and returns their quantiles by channel. The predictor starts over.
    std::vector<ReadingBuffer> load();
    /// Builds the channel's index anew after its fleet has been renumbered. The predictor starts over there, since its
    /// state may go by the old ids.
    void rebuild(Channel& channel);
    /// Call it before channels are dropped.
    void leaveChannels() { m_predictor.leaveChannel(); }

    /// Call it after Channels::configure(). Throws PredictorError only with Predictor::Start::AtOnce.
    void configure(const PredictionSettings& settings, Predictor::Start start);
    /// Takes up a change to the predictor's file. Returns whether there was one.
    bool reloadPredictor();
    /// See PredictorHost::recompile().
    bool recompilePredictor() { return m_predictor.recompile(); }
    const PredictorHost& predictor() const { return m_predictor; }
    void restorePredictor(Channel& channel, const PredictorState& state)
    {
        m_predictor.restore(channel.predictor, state);
    }
    const UpdateWork& work() const { return m_work; }

    /// Waits for the GPU, with a timeout. Call it before pinned memory is allocated or freed: that would wait for a
    /// stuck kernel without one.
    void awaitGpu();
    /// See SortedIndex::primeCaches().
    void primeCaches();
    MemoryUse measureMemory();
    /// Calls `work` with the IndexSet, and again with a new one after a GPU fault.
    auto use(const auto& work) { return m_index.use(work); }

    const Backend& backend() const { return m_index.backend(); }
    const BackendStatus& status() const { return m_index.status(); }

private:
    void useQuantiles(const Quantiles& quantiles);
    void applyParts(IndexSet& indexes, const RoutedBatch& batch);
    void countWork(std::size_t steps, Duration time);

    const Channels& m_channels;
    const Clock& m_clock;
    const std::size_t m_userQuantiles;
    /// Its quantiles are the user's, followed by the median if they lack it and the forecast may need it.
    DurableIndex m_index;
    PredictorHost m_predictor;
    UpdateWork m_work;
    /// The settings that decide which channels have indexes of their own.
    std::pair<bool, std::string> m_predictsOn;
    /// Scratch space, kept to avoid allocations.
    std::vector<ChannelWork> m_sharedParts;
    std::vector<PredictorHost::Work> m_predictedParts;
    std::size_t m_medianAt = 0;
    bool m_wantsMedians = false;
    bool m_wantsStationMedians = false;
};

} // namespace tidemark
