#pragma once

#include "engine/analysis/prediction_status.h"
#include "engine/analysis/predictor/predictor_host.h"
#include "engine/fleet/admission.h"
#include "engine/pipeline/durable_index.h"
#include "engine/pipeline/index_answer.h"
#include "engine/settings/engine_settings.h"

namespace tidemark {

/// The second stage: the index and the user's predictor. Every use of the GPU goes through it.
class IndexStage {
public:
    /// Throws GpuError if the backend cannot be opened. The fleet is what the index is rebuilt from after a fault,
    /// and `awaitFleet` returns when it has kept all that the index has applied, and no other thread is changing it.
    IndexStage(const EngineSettings& settings, const Fleet& fleet, const std::function<void()>& awaitFleet,
               const Clock& clock);

    /// Call it right after admission, while the steps are in that thread's cache. See PredictorHost::schedule().
    void schedule(const AdmittedBatch& admitted, IndexAnswer& answer)
    {
        m_predictor.schedule(admitted.steps, answer.calls);
    }
    void apply(const Batch& batch, IndexAnswer& answer);
    /// Copies the medians out for the forecast, and leaves only the user's quantiles in the results. It may be called
    /// on another thread, during apply().
    void separateMedians(IndexAnswer& answer) const;
    /// Fills a new index from this fleet, which is about to replace the present one, and returns its quantiles.
    ReadingBuffer load(const Fleet& fleet);
    /// Builds the index anew after the fleet has been renumbered. The predictor starts over, since its state may go by
    /// the old ids.
    void rebuild();

    /// Throws PredictorError only with Predictor::Start::AtOnce.
    void configure(const PredictionSettings& settings, Predictor::Start start);
    /// Takes up a change to the predictor's file. Returns whether there was one.
    bool reloadPredictor();
    /// See PredictorHost::recompile().
    bool recompilePredictor() { return m_predictor.recompile(); }
    const PredictorHost& predictor() const { return m_predictor; }
    void restorePredictor(const PredictorState& state) { m_predictor.restore(state); }
    const UpdateWork& work() const { return m_work; }

    /// Waits for the GPU, with a timeout. Call it before pinned memory is allocated or freed: that would wait for a
    /// stuck kernel without one.
    void awaitGpu();
    /// See SortedIndex::primeCaches().
    void primeCaches();
    MemoryUse measureMemory();
    /// Calls `work` with the index, and again with a new one after a GPU fault.
    auto use(const auto& work) { return m_index.use(m_fleet, work); }

    const Backend& backend() const { return m_index.backend(); }
    const BackendStatus& status() const { return m_index.status(); }
    std::uint32_t readingsHeld() const { return m_index.size(); }

private:
    void useQuantiles(const Quantiles& quantiles);

    const Fleet& m_fleet;
    const Clock& m_clock;
    const std::size_t m_userQuantiles;
    /// Its quantiles are the user's, followed by the median if they lack it and the forecast may need it.
    DurableIndex m_index;
    PredictorHost m_predictor;
    UpdateWork m_work;
    std::size_t m_medianAt = 0;
    bool m_wantsMedians = false;
    bool m_wantsStationMedians = false;
};

} // namespace tidemark
