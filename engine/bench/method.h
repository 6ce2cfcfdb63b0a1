#pragma once

#include "engine/bench/workload.h"

namespace tidemark {

/// One implementation of the index's job, to be measured. It starts out holding the workload's starting readings.
class Method {
public:
    virtual ~Method() = default;

    /// Returns when the results are on the host.
    virtual void apply(const Batch& batch, Results& results) = 0;
    /// How many outputs its predictor gives for each update.
    virtual std::size_t outputWidth() const { return 0; }
    /// Swaps the outputs of the last batch into `outputs`.
    virtual void takeOutputs(std::vector<double>& /*outputs*/) {}
    /// Called off the clock for each batch in turn, before its results are checked. A method that leaves them elsewhere
    /// copies them here.
    virtual void gather(Results& /*results*/) {}
    /// Waits for work that apply() left running.
    virtual void finish() {}
    /// Null unless the method is Tidemark's own.
    virtual SortedIndex* index() { return nullptr; }
};

/// A method that takes one update at a time, with its readings as float32 and already sorted.
class Baseline : public Method {
public:
    explicit Baseline(const Quantiles& quantiles) : m_quantiles(quantiles) {}

    void apply(const Batch& batch, Results& results) final;

protected:
    /// Returns the number of readings held afterwards, and writes the quantiles unless that number is 0.
    virtual std::uint32_t update(StationId station, std::span<const float> readings, std::span<float> values) = 0;

    const Quantiles& quantiles() const { return m_quantiles; }

private:
    Quantiles m_quantiles;
};

/// A narrow workload's starting readings, sorted by value.
std::vector<Entry> startingEntries(const Workload& workload);

std::unique_ptr<Method> createIndexMethod(const Backend& backend, const Workload& workload, const Quantiles& quantiles);

/// The index with the user's predictor run after every update. Its outputs reach the host with the results. Throws
/// PredictorError.
std::unique_ptr<Method> createPredictorMethod(const Backend& backend, const Workload& workload,
                                              const Quantiles& quantiles, const std::string& path);

using CreateBaseline = std::unique_ptr<Method>(const Workload& workload, const Quantiles& quantiles);

/// std::erase_if and std::merge.
CreateBaseline createStdMerge;
/// The usual Thrust recipe: remove_if on values and on ids, upload, merge_by_key, a kernel that picks the quantiles.
CreateBaseline createRecipe;
/// The recipe with one removal over both arrays and no allocations.
CreateBaseline createTunedThrust;
/// Replaces the station's readings, then sorts everything again.
CreateBaseline createResort;

} // namespace tidemark
