#pragma once

#include "engine/analysis/predictor/predictor_host.h"
#include "engine/fleet/admission.h"
#include "engine/pipeline/durable_index.h"
#include "engine/settings/engine_settings.h"

namespace tidemark {

/// The second stage: the index and the user's predictor. Every use of the GPU goes through it.
class IndexStage {
public:
    /// Throws GpuError if the backend cannot be opened. The fleet is what the index is rebuilt from after a fault.
    IndexStage(const EngineSettings& settings, const Fleet& fleet, const Clock& clock);

    /// The results have the user's quantiles. They are valid until the next batch.
    AppliedBatch apply(const AdmittedBatch& admitted);
    /// Fills a new index from this fleet, which is about to replace the present one, and returns its quantiles.
    ReadingBuffer load(const Fleet& fleet);
    /// Builds the index anew after the fleet has been renumbered. The predictor starts over, since its state may go by
    /// the old ids.
    void rebuild();

    /// Throws PredictorError only with Predictor::Start::AtOnce.
    void configure(const PredictionSettings& settings, Predictor::Start start);
    /// Takes up a change to the predictor's file. Returns whether there was one.
    bool reloadPredictor();
    const PredictorHost& predictor() const { return m_predictor; }

    /// Waits for the GPU, with a timeout. Call it before pinned memory is allocated or freed: that would wait for a
    /// stuck kernel without one.
    void awaitGpu();
    MemoryUse measureMemory();
    /// Calls `work` with the index, and again with a new one after a GPU fault.
    auto use(const auto& work) { return m_index.use(m_fleet, work); }

    const Backend& backend() const { return m_index.backend(); }
    const BackendStatus& status() const { return m_index.status(); }
    std::uint32_t readingsHeld() const { return m_index.size(); }

private:
    void useQuantiles(const Quantiles& quantiles);
    void separateMedians();

    const Fleet& m_fleet;
    const Clock& m_clock;
    const std::size_t m_userQuantiles;
    /// Its quantiles are the user's, followed by the median if they lack it and the forecast may need it.
    DurableIndex m_index;
    PredictorHost m_predictor;
    std::size_t m_medianAt = 0;
    bool m_wantsMedians = false;

    Results m_results;
    std::vector<double> m_medians;
};

} // namespace tidemark
