#pragma once

#include "applied_batch.h"
#include "prediction_settings.h"
#include "predictor.h"

namespace tidemark {

/// Applies batches to the index, and runs the user's predictor between their updates when it is due.
class PredictorHost {
public:
    /// With Start::AtOnce it throws PredictorError; otherwise what goes wrong shows in error().
    void configure(const PredictionSettings& settings, const BackendInfo& backend, Predictor::Start start);

    void apply(SortedIndex& index, const Batch& batch, std::span<const Step> steps, Results& results);
    /// A row of outputs for each step of the last batch.
    std::span<const float> values() const { return m_values; }

    /// False if the file is as it was.
    bool reload();
    /// For an index that starts over.
    void restart();

    std::vector<std::string> outputs() const;
    const std::string& error() const { return m_predictor ? m_predictor->error() : m_error; }
    /// How often its file has been found changed.
    std::uint64_t reloads() const { return m_reloads; }

private:
    bool isDue(Time clock);

    std::optional<Predictor> m_predictor;
    /// Why there is none.
    std::string m_error;
    PredictEvery m_every;
    std::uint64_t m_updates = 0;
    std::optional<std::int64_t> m_lastStretch;
    std::uint64_t m_reloads = 0;
    std::vector<Predictor::Call> m_calls;
    std::vector<float> m_values;
};

} // namespace tidemark
