#pragma once

#include "engine/analysis/prediction_settings.h"
#include "engine/analysis/predictor/predictor.h"
#include "engine/fleet/applied_batch.h"

namespace tidemark {

/// Applies batches to the index, and runs the user's predictor between their updates when it is due.
class PredictorHost {
public:
    explicit PredictorHost(DecodeText decode) : m_decode(decode) {}

    /// With Start::AtOnce it throws PredictorError; otherwise what goes wrong shows in error().
    void configure(const PredictionSettings& settings, const BackendInfo& backend, Predictor::Start start);

    /// A batch is applied in two parts, of which the second can be made again after a GPU fault.
    void schedule(std::span<const Step> steps);
    void applyScheduled(SortedIndex& index, const Batch& batch, Results& results);
    /// A row of outputs for each step of the last batch.
    std::span<const float> values() const { return m_values; }

    /// False if the file is as it was.
    bool reload(SortedIndex& index);
    /// For an index that starts over.
    void restart();
    /// On the GPU the kernel's state starts over. On the CPU it runs no more, and its outputs stay, empty.
    void followFault(bool stillOnGpu, const std::string& cause);

    std::vector<std::string> outputs() const;
    const std::string& error() const { return m_predictor ? m_predictor->error() : m_error; }
    /// How often its file has been found changed.
    std::uint64_t reloads() const { return m_reloads; }
    /// Whether a fault of the GPU has ended it.
    bool stopped() const { return m_stopped; }

private:
    bool isDue(Time clock);

    DecodeText m_decode;
    std::optional<Predictor> m_predictor;
    /// Why there is none.
    std::string m_error;
    /// Of one that has gone with the GPU.
    std::vector<std::string> m_lostOutputs;
    PredictEvery m_every;
    std::uint64_t m_updates = 0;
    std::optional<std::int64_t> m_lastStretch;
    std::uint64_t m_reloads = 0;
    std::vector<Predictor::Call> m_calls;
    std::vector<float> m_values;
    bool m_stopped = false;
};

} // namespace tidemark
